#include "plugin/recorder/port.h"

#include <netdb.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#define IPV4_IN_IPV6 "::ffff:"

int port_listen(int port, GError **error)
{
    struct sockaddr_in6 both = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
    struct sockaddr_in only_v4 = {.sin_family = AF_INET, .sin_port = htons(port)};
    int type = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, listening = socket(AF_INET6, type, 0);
    bool has_v6 = listening >= 0;
    if (has_v6)
        setsockopt(listening, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    else
        listening = socket(AF_INET, type, 0);
    setsockopt(listening, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (listening >= 0 &&
        bind(listening, has_v6 ? (struct sockaddr *)&both : (struct sockaddr *)&only_v4,
             has_v6 ? sizeof both : sizeof only_v4) == 0 &&
        listen(listening, G_MAXINT) == 0)
        return listening;
    fail_errno(error, "cannot listen for nodes on port %d", port);
    if (listening >= 0)
        close(listening);
    return -1;
}

char *port_peer(int connection)
{
    struct sockaddr_storage address;
    socklen_t length = sizeof address;
    char text[NI_MAXHOST];
    if (getpeername(connection, (struct sockaddr *)&address, &length) != 0 ||
        getnameinfo((struct sockaddr *)&address, length, text, sizeof text, NULL, 0,
                    NI_NUMERICHOST) != 0)
        return g_strdup("a peer that has gone");
    return g_strdup(text + (g_str_has_prefix(text, IPV4_IN_IPV6) ? strlen(IPV4_IN_IPV6) : 0));
}
