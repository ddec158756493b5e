/*
 * Samples a job's memory as the plugin does, but thousands of times a second:
 * memory_probe PID
 *
 * Prints "ready", and when that process of the job has gone, the peak in MiB.
 */
#include "plugin/spank/tally.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 300 };

int main(int argc, char **argv)
{
    static struct summary summary;
    struct job_cgroup cgroup;
    pid_t pid = argc == 2 ? (pid_t)strtol(argv[1], NULL, 10) : 0;
    if (!cgroup_locate(&cgroup, "/sys/fs/cgroup", pid)) {
        fputs("memory_probe: give a process of a job\n", stderr);
        return EXIT_FAILURE;
    }
    double lasting_gap = 0;
    summary_begin(&summary, 0, "", 0, 1);
    struct tally tally = tally_begin(&summary, memory_read(&cgroup, false, &lasting_gap));
    puts("ready");
    fflush(stdout);
    while (kill(pid, 0) == 0) {
        tally_memory_peaks(&tally, memory_read(&cgroup, false, &lasting_gap));
        usleep(PAUSE_MICROSECONDS);
    }
    printf("%.1f\n", summary.use.memory_peak_bytes / BYTES_PER_MIB);
    return EXIT_SUCCESS;
}
