#include "plugin/spank/worker.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

bool worker_start(struct worker *worker, void *(*run)(void *), void *context)
{
    if ((worker->stop = eventfd(0, EFD_CLOEXEC)) < 0)
        return false;
    /* Signals are for slurmstepd's own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&worker->thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        close(worker->stop);
    errno = failure;
    return !failure;
}

bool worker_finish(struct worker *worker, int milliseconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    long nanoseconds = deadline.tv_nsec + milliseconds * 1000000L;
    deadline =
        (struct timespec){deadline.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    eventfd_write(worker->stop, 1);
    if (pthread_clockjoin_np(worker->thread, NULL, CLOCK_MONOTONIC, &deadline) != 0) {
        pthread_detach(worker->thread);
        return false;
    }
    close(worker->stop);
    return true;
}
