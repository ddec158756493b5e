#include "plugin/recorder/listener.h"

#include "common/nodes/signing.h"
#include "plugin/recorder/port.h"
#include "plugin/recorder/say.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

/* Within the usual 1,024 descriptors. The rest of a burst waits in the kernel's queue. */
#define MOST_CONNECTIONS 512
#define SENDING_LIMIT (5 * G_TIME_SPAN_SECOND)

/* With no room left, a peer that has been silent this long makes way. */
#define CROWDED_SENDING_LIMIT (250 * G_TIME_SPAN_MILLISECOND)

#define TICK_MS 100
#define BIND_PATIENCE (3 * G_TIME_SPAN_SECOND) /* the last recorder may just be leaving */
#define SECONDS_BETWEEN_COMPLAINTS 600
#define CREDENTIAL_START "MUNGE:"

struct connection {
    struct arrival arrival; /* first, so that it leads back here */
    int socket;
    int64_t accepted;
    uid_t signer;
    size_t length;
    char line[LONGEST_CREDENTIAL + 1];
};

struct listener {
    int port, socket;
    uid_t node_user;
    int64_t started, complained_at;
    GPtrArray *sending;
    guint connections; /* with those that wait for an answer */
    GAsyncQueue *arrived, *answered;
    int has_arrivals, has_answers;
    GMutex lock; /* over the report */
    struct node_report report;
};

static void hang_up(struct listener *listener, struct connection *connection)
{
    close(connection->socket);
    g_free(connection->arrival.text);
    g_free(connection);
    listener->connections--;
}

static void refuse(struct listener *listener, const struct connection *connection,
                   const char *cause)
{
    g_autofree char *peer = port_peer(connection->socket);
    int64_t now = time(NULL);
    g_mutex_lock(&listener->lock);
    listener->report.refusal_time = now;
    g_snprintf(listener->report.refusal, sizeof listener->report.refusal, "from %s: %s", peer,
               cause);
    g_mutex_unlock(&listener->lock);
    if (now - listener->complained_at < SECONDS_BETWEEN_COMPLAINTS)
        return;
    listener->complained_at = now;
    say_error("refused a summary from %s: %s; jobeff status shows the latest refusal", peer, cause);
}

static bool verify(const struct listener *listener, struct connection *connection, GError **error)
{
    struct arrival *arrival = &connection->arrival;
    if (!(arrival->text = signing_open(connection->line, &connection->signer, error)))
        return false;
    if (connection->signer != 0 && connection->signer != listener->node_user)
        return fail(error, "uid %u signed it, which is neither root nor SlurmdUser",
                    connection->signer);
    return (strlen(arrival->text) <= LONGEST_SUMMARY &&
            summary_decode(arrival->text, &arrival->summary)) ||
           fail(error, "it is damaged, or from a newer jobeff");
}

static void hand_over(struct listener *listener, struct connection *connection)
{
    g_autoptr(GError) error = NULL;
    if (verify(listener, connection, &error)) {
        g_async_queue_push(listener->arrived, connection);
        eventfd_write(listener->has_arrivals, 1);
    } else {
        refuse(listener, connection, error->message);
        hang_up(listener, connection);
    }
}

/* Returns whether it is still sending. What is not even a credential is dropped without a word. */
static bool receive(struct listener *listener, struct connection *connection)
{
    char *end = connection->line + connection->length;
    ssize_t count = read(connection->socket, end, LONGEST_CREDENTIAL - connection->length);
    if (count < 0 && errno == EAGAIN)
        return true;
    connection->length += (size_t)MAX(count, 0);
    connection->line[connection->length] = '\0';
    bool plausible = count > 0 && memcmp(connection->line, CREDENTIAL_START,
                                         MIN(connection->length, strlen(CREDENTIAL_START))) == 0;
    if (plausible && memchr(end, '\n', (size_t)count))
        hand_over(listener, connection);
    else if (plausible && connection->length < LONGEST_CREDENTIAL)
        return true;
    else
        hang_up(listener, connection);
    return false;
}

static void send_answers(struct listener *listener)
{
    eventfd_read(listener->has_answers, &(eventfd_t){0});
    for (struct connection *connection; (connection = g_async_queue_try_pop(listener->answered));) {
        g_autofree char *receipt = signing_receipt(connection->arrival.text);
        g_autofree char *line =
            connection->arrival.stored ? signing_seal(receipt, connection->signer, NULL) : NULL;
        if (line)
            send(connection->socket, line, strlen(line), MSG_NOSIGNAL);
        hang_up(listener, connection);
    }
}

static bool accept_connections(struct listener *listener)
{
    while (listener->connections < MOST_CONNECTIONS) {
        int socket = accept4(listener->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket < 0)
            return errno == EAGAIN;
        struct connection *connection = g_new(struct connection, 1);
        connection->arrival = (struct arrival){0};
        connection->socket = socket;
        connection->accepted = g_get_monotonic_time();
        connection->length = 0;
        listener->connections++;
        g_ptr_array_add(listener->sending, connection);
    }
    return true;
}

static void try_to_listen(struct listener *listener)
{
    g_autoptr(GError) error = NULL;
    listener->socket = port_listen(listener->port, &error);
    if (error && g_get_monotonic_time() - listener->started < BIND_PATIENCE)
        return;
    bool was_deaf = *listener->report.deafness;
    g_mutex_lock(&listener->lock);
    g_strlcpy(listener->report.deafness, error ? error->message : "",
              sizeof listener->report.deafness);
    listener->report.listening_since = error ? 0 : time(NULL);
    g_mutex_unlock(&listener->lock);
    if (!error)
        say_info("listening for nodes on port %d", listener->port);
    else if (!was_deaf)
        say_error("%s; until that is mended, figures come from accounting", error->message);
}

static void serve(struct listener *listener)
{
    GPtrArray *sending = listener->sending;
    bool crowded = listener->connections >= MOST_CONNECTIONS;
    struct pollfd inputs[MOST_CONNECTIONS + 2] = {
        {.fd = listener->has_answers, .events = POLLIN},
        {.fd = crowded ? -1 : listener->socket, .events = POLLIN}};
    for (guint i = 0; i < sending->len; i++)
        inputs[i + 2] =
            (struct pollfd){((struct connection *)sending->pdata[i])->socket, POLLIN, 0};
    poll(inputs, sending->len + 2, sending->len > 0 || listener->socket < 0 ? TICK_MS : -1);

    int64_t overdue = g_get_monotonic_time() - (crowded ? CROWDED_SENDING_LIMIT : SENDING_LIMIT);
    guint kept = 0;
    for (guint i = 0; i < sending->len; i++) {
        struct connection *connection = sending->pdata[i];
        if (inputs[i + 2].revents && !receive(listener, connection))
            continue;
        if (connection->accepted < overdue)
            hang_up(listener, connection);
        else
            sending->pdata[kept++] = connection;
    }
    g_ptr_array_set_size(sending, (gint)kept);
    if (inputs[0].revents)
        send_answers(listener);
    if (inputs[1].revents && !accept_connections(listener))
        g_usleep(TICK_MS * 1000UL); /* such as for want of descriptors */
}

static void *run(void *context)
{
    struct listener *listener = context;
    for (;;) {
        if (listener->socket < 0)
            try_to_listen(listener);
        serve(listener);
    }
    return NULL;
}

struct listener *listener_start(int port, uid_t node_user)
{
    struct listener *listener = g_new(struct listener, 1);
    *listener = (struct listener){
        .port = port,
        .socket = -1,
        .node_user = node_user,
        .started = g_get_monotonic_time(),
        .sending = g_ptr_array_new(),
        .arrived = g_async_queue_new(),
        .answered = g_async_queue_new(),
        .has_arrivals = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .has_answers = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
    };
    g_thread_unref(g_thread_new("listener", run, listener));
    return listener;
}

int listener_descriptor(const struct listener *listener)
{
    return listener->has_arrivals;
}

GPtrArray *listener_take(struct listener *listener)
{
    GPtrArray *arrivals = g_ptr_array_new();
    eventfd_read(listener->has_arrivals, &(eventfd_t){0});
    for (void *arrival; (arrival = g_async_queue_try_pop(listener->arrived));)
        g_ptr_array_add(arrivals, arrival);
    return arrivals;
}

void listener_answer(struct listener *listener, GPtrArray *arrivals)
{
    for (guint i = 0; i < arrivals->len; i++)
        g_async_queue_push(listener->answered, arrivals->pdata[i]);
    if (arrivals->len > 0)
        eventfd_write(listener->has_answers, 1);
    g_ptr_array_unref(arrivals);
}

void listener_describe(struct listener *listener, struct node_report *report)
{
    g_mutex_lock(&listener->lock);
    *report = listener->report;
    g_mutex_unlock(&listener->lock);
    report->port = listener->port;
}
