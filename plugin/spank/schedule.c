#include "plugin/spank/schedule.h"

#include <math.h>
#include <poll.h>
#include <time.h>

#define FIRST_SAMPLE_SECONDS 0.25

static double clock_seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

struct schedule schedule_begin(double interval)
{
    struct schedule schedule = {.interval = interval,
                                .offset =
                                    clock_seconds(CLOCK_REALTIME) - clock_seconds(CLOCK_MONOTONIC)};
    schedule.start = schedule_now(&schedule);
    return schedule;
}

double schedule_now(const struct schedule *schedule)
{
    return round(1e3 * (clock_seconds(CLOCK_MONOTONIC) + schedule->offset)) / 1e3;
}

double schedule_next(const struct schedule *schedule, double now)
{
    double regular = (floor(now / schedule->interval) + 1) * schedule->interval;
    return fmin(regular, now + fmax(FIRST_SAMPLE_SECONDS, now - schedule->start));
}

bool schedule_wait(const struct schedule *schedule, double until, int stop, int other)
{
    struct pollfd inputs[] = {{.fd = stop, .events = POLLIN}, {.fd = other, .events = POLLIN}};
    poll(inputs, 2, (int)ceil(1e3 * fmax(0, until - schedule_now(schedule))));
    return inputs[0].revents;
}
