#include "common/site.h"

#include "common/slurm_compat.h"

#include <string.h>

bool setting_mentions(const char *setting, const char *word)
{
    return setting && strcasestr(setting, word);
}

struct site site_of(const char *gather_type, const char *gather_params, const char *gres_types,
                    const char *storage_tres)
{
    struct site site = {.reports_last_gpu_only = SLURM_REPORTS_LAST_GPU_ONLY(SLURM_VERSION_NUMBER)};
    site.gatherer = setting_mentions(gather_type, "cgroup")  ? GATHERER_CGROUP
                    : setting_mentions(gather_type, "linux") ? GATHERER_LINUX
                                                             : GATHERER_NONE;
    site.counts_page_cache = site.gatherer == GATHERER_CGROUP &&
                             SLURM_CGROUP_COUNTS_CACHE(SLURM_VERSION_NUMBER) &&
                             !setting_mentions(gather_params, "no_file_cache");
    site.hides_gpus =
        setting_mentions(gres_types, "gpu") && !setting_mentions(storage_tres, "gres/gpu");
    return site;
}
