#include "plugin/recorder/patience.h"

#include "common/slurmdbd/client.h"

/* Each check is a request to slurmctld. */
#define CHECK_SECONDS 4

void patience_advance(struct patience *patience)
{
    if (g_get_monotonic_time() < patience->next_check)
        return;
    if (slurmdbd_is_caught_up())
        patience->seconds += CHECK_SECONDS;
    patience->next_check = g_get_monotonic_time() + CHECK_SECONDS * G_TIME_SPAN_SECOND;
}
