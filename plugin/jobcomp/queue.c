#include "plugin/jobcomp/queue.h"

#include "plugin/jobcomp/notice.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

/* Under 2 MiB, and a minute of jobs at the fastest rate that Slurm reaches. */
#define CAPACITY 32768U

static struct notice ring[CAPACITY];
static atomic_uint pushed, sent, dropped;
static size_t bytes_of_next_sent;

void queue_reset(void)
{
    explicit_bzero(ring, sizeof ring);
    pushed = sent = dropped = 0;
    bytes_of_next_sent = 0;
}

void queue_push(const char *job)
{
    unsigned position = atomic_load_explicit(&pushed, memory_order_relaxed);
    if (position - atomic_load_explicit(&sent, memory_order_acquire) == CAPACITY) {
        dropped++;
        return;
    }
    struct notice *notice = &ring[position % CAPACITY];
    size_t length = strnlen(job, sizeof notice->job - 1);
    memcpy(notice->job, job, length);
    notice->job[length] = '\0';
    notice->time = time(NULL);
    atomic_store_explicit(&pushed, position + 1, memory_order_release);
}

bool queue_send(int socket)
{
    for (unsigned waiting; (waiting = pushed - sent) > 0;) {
        unsigned first = sent % CAPACITY;
        size_t count = waiting < CAPACITY - first ? waiting : CAPACITY - first;
        ssize_t written =
            send(socket, (const char *)&ring[first] + bytes_of_next_sent,
                 count * sizeof *ring - bytes_of_next_sent, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (written < 0)
            return errno == EAGAIN || errno == EINTR;
        bytes_of_next_sent += (size_t)written;
        sent += (unsigned)(bytes_of_next_sent / sizeof *ring);
        bytes_of_next_sent %= sizeof *ring;
    }
    return true;
}

void queue_rewind(void)
{
    bytes_of_next_sent = 0;
}

unsigned queue_take_dropped(void)
{
    return atomic_exchange(&dropped, 0);
}
