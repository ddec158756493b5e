/* What passes between the plugin and the recorder, over the recorder's standard streams. */
#pragma once

#include <stdint.h>

/* To the recorder: a job has ended. */
struct notice {
    int64_t time;
    char job[48]; /* as Slurm logs it: JobId=7, JobId=5_2(9), JobId=6+1(7) or JobId=5_* */
};

/* From the recorder: lines for the log, marked with a syslog priority as systemd expects.
 * An empty line only shows that it is alive. */
#define MESSAGE_ERROR "<3>"
#define MESSAGE_INFO "<6>"

/* The recorder gives up on a call to Slurm after the first; the plugin on it after the second. */
#define SLURM_CALL_LIMIT_SECONDS 120
#define RECORDER_SILENCE_LIMIT_SECONDS 300
