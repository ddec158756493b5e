/* What is known of the Slurm that measured a run. */
#pragma once

#include <stdbool.h>

enum gatherer { GATHERER_UNKNOWN, GATHERER_NONE, GATHERER_LINUX, GATHERER_CGROUP };

struct site {
    enum gatherer gatherer;
    bool counts_page_cache;
    bool reports_last_gpu_only;
    bool hides_gpus; /* it has GPUs, but accounting does not track them */
};

/* From these settings of slurm.conf, any of which may be NULL, and the Slurm that this is built
 * for. */
struct site site_of(const char *gather_type, const char *gather_params, const char *gres_types,
                    const char *storage_tres);

/* In any case. The setting may be NULL. */
bool setting_mentions(const char *setting, const char *word);
