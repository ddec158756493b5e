#include "plugin/courier/delivery.h"

#include "common/nodes/signing.h"
#include "plugin/spool.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define CONNECT_LIMIT_SECONDS 3
#define RECEIPT_LIMIT (15 * G_TIME_SPAN_SECOND)
#define LONGEST_RECEIPT 1024

static int connect_to(const char *host, const char *port, GError **error)
{
    struct addrinfo *addresses;
    int connection = -1,
        code = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (code) {
        fail(error, "%s", gai_strerror(code));
        return -1;
    }
    for (const struct addrinfo *at = addresses; at && connection < 0; at = at->ai_next) {
        connection = socket(at->ai_family, SOCK_STREAM, 0);
        setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){CONNECT_LIMIT_SECONDS, 0},
                   sizeof(struct timeval));
        if (connection >= 0 && connect(connection, at->ai_addr, at->ai_addrlen) != 0) {
            code = errno == EINPROGRESS ? ETIMEDOUT : errno;
            close(connection);
            connection = -1;
        }
    }
    if (connection < 0)
        fail(error, "%s", g_strerror(code ? code : errno));
    freeaddrinfo(addresses);
    return connection;
}

static bool read_line(int connection, char line[LONGEST_RECEIPT], GError **error)
{
    int64_t deadline = g_get_monotonic_time() + RECEIPT_LIMIT;
    for (size_t length = 0; length == 0 || line[length - 1] != '\n';) {
        int64_t left = (deadline - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;
        if (poll(&(struct pollfd){.fd = connection, .events = POLLIN}, 1, (int)MAX(left, 0)) <= 0)
            return fail(error, "no receipt in time");
        ssize_t count = read(connection, line + length, LONGEST_RECEIPT - 1 - length);
        if (count <= 0)
            return fail(error, "no receipt; see jobeff status on the controller");
        length += (size_t)count;
        line[length] = '\0';
    }
    return true;
}

static bool exchange(int connection, const char *sealed, const char *summary, uid_t slurm_user,
                     GError **error)
{
    if (send(connection, sealed, strlen(sealed), MSG_NOSIGNAL) != (ssize_t)strlen(sealed))
        return fail_errno(error, "cannot send");
    char line[LONGEST_RECEIPT];
    uid_t signer;
    g_autofree char *receipt =
        read_line(connection, line, error) ? signing_open(line, &signer, error) : NULL;
    g_autofree char *expected = signing_receipt(summary);
    return receipt && ((signer == slurm_user && strcmp(receipt, expected) == 0) ||
                       fail(error, "the answer is not SlurmUser's receipt for this summary"));
}

static bool send_to_any(const struct destination *destination, const char *summary, GError **error)
{
    g_autoptr(GString) causes = g_string_new(NULL);
    for (char **host = destination->hosts; *host; host++) {
        g_autoptr(GError) cause = NULL;
        /* Signed only now, since a credential expires in minutes and a summary can wait for days;
         * but before connecting, since a crowded recorder hangs up on a silent peer. */
        g_autofree char *sealed = signing_seal(summary, destination->slurm_user, error);
        if (!sealed)
            return false;
        int connection = connect_to(*host, destination->port, &cause);
        if (connection >= 0) {
            exchange(connection, sealed, summary, destination->slurm_user, &cause);
            close(connection);
        }
        if (!cause)
            return true;
        g_string_append_printf(causes, "%s%s port %s: %s", causes->len ? "; " : "", *host,
                               destination->port, cause->message);
    }
    return fail(error, "%s", causes->len ? causes->str : "there is no host to send to");
}

bool deliver(const struct destination *destination, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) unread = NULL;
    if (!g_file_get_contents(path, &text, NULL, &unread)) /* another courier may have sent it */
        return unread->code == G_FILE_ERROR_NOENT || fail(error, "%s", unread->message);
    struct summary summary;
    bool whole = summary_decode(text, &summary);
    if (whole && !send_to_any(destination, text, error))
        return false;
    unlink(path);
    return whole || fail(error, "%s was damaged, and is dropped", path);
}

bool spool_enter(const char *spool, GError **error)
{
    int directory = spool_open(spool);
    bool entered = (directory >= 0 && fchdir(directory) == 0) ||
                   fail(error, "cannot use %s: %s", spool, spool_failure(errno));
    if (directory >= 0)
        close(directory);
    return entered;
}
