#include "plugin/recorder/inbox.h"

#include "common/job_id.h"
#include "plugin/jobcomp/notice.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A cancelled range of an array, or a spelling that is new to jobeff, is left to the sweep. */
static bool parse(const char *text, struct job_selector *job)
{
    struct job_id id, raw;
    const char *rest =
        g_str_has_prefix(text, "JobId=") ? job_id_parse(text + strlen("JobId="), &id) : NULL;
    if (!rest || (id.separator && (*rest != '(' || !job_id_parse(rest + 1, &raw))))
        return false;
    *job = slurmdbd_selector(id.separator ? raw.base : id.base,
                             id.separator == '_' ? id.base : UNKNOWN, id.part);
    return true;
}

static void take(struct notice *notice, struct waiting *waiting, struct sweep *sweep)
{
    struct job_selector job;
    notice->job[sizeof notice->job - 1] = '\0';
    if (parse(notice->job, &job))
        waiting_add(waiting, job, notice->time, false);
    else
        sweep_hurry(sweep);
}

bool inbox_read(struct waiting *waiting, struct sweep *sweep)
{
    static struct notice notices[256];
    static size_t filled;
    ssize_t count;
    while ((count = recv(STDIN_FILENO, (char *)notices + filled, sizeof notices - filled,
                         MSG_DONTWAIT)) > 0) {
        filled += (size_t)count;
        size_t whole = filled / sizeof *notices;
        for (size_t i = 0; i < whole; i++)
            take(&notices[i], waiting, sweep);
        filled %= sizeof *notices;
        memmove(notices, notices + whole, filled);
    }
    return count < 0 && (errno == EAGAIN || errno == EINTR);
}
