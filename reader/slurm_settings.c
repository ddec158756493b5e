#include "reader/slurm_settings.h"

#include "common/conf_file.h"
#include "common/site.h"

#include <string.h>

#define SLOWEST_USEFUL_POLL_SECONDS 60

static bool has(GHashTable *conf, const char *key, const char *word)
{
    return setting_mentions(g_hash_table_lookup(conf, key), word);
}

static struct site site(GHashTable *conf)
{
    return site_of(g_hash_table_lookup(conf, "jobacctgathertype"),
                   g_hash_table_lookup(conf, "jobacctgatherparams"),
                   g_hash_table_lookup(conf, "grestypes"),
                   g_hash_table_lookup(conf, "accountingstoragetres"));
}

static bool no_slurmdbd(GHashTable *conf)
{
    return !has(conf, "accountingstoragetype", "slurmdbd");
}

static bool no_gatherer(GHashTable *conf)
{
    return site(conf).gatherer == GATHERER_NONE;
}

static bool drops_rows(GHashTable *conf)
{
    return has(conf, "accountingstorageenforce", "nojobs") ||
           has(conf, "accountingstorageenforce", "nosteps");
}

static bool linux_gatherer(GHashTable *conf)
{
    return site(conf).gatherer == GATHERER_LINUX;
}

static bool counts_cache(GHashTable *conf)
{
    return site(conf).counts_page_cache && !has(conf, "jobcompparams", "port=");
}

static bool polls_rarely(GHashTable *conf)
{
    const char *value = g_hash_table_lookup(conf, "jobacctgatherfrequency");
    const char *task = value ? strcasestr(value, "task=") : NULL;
    if (!task && !(value && g_ascii_isdigit(*value)))
        return false;
    int64_t seconds = g_ascii_strtoll(task ? task + strlen("task=") : value, NULL, 10);
    return seconds == 0 || seconds > SLOWEST_USEFUL_POLL_SECONDS;
}

static bool hides_gpus(GHashTable *conf)
{
    return site(conf).hides_gpus;
}

static bool memory_not_allocated(GHashTable *conf)
{
    return has(conf, "selecttypeparameters", "CR_") && !has(conf, "selecttypeparameters", "Memory");
}

static const struct rule {
    bool (*applies)(GHashTable *conf);
    bool serious;
    const char *cause, *fix;
} rules[] = {
    {no_slurmdbd, true, "there is no slurmdbd to read usage from",
     "set AccountingStorageType=accounting_storage/slurmdbd"},
    {no_gatherer, true, "Slurm is not measuring jobs",
     "set JobAcctGatherType=jobacct_gather/cgroup"},
    {drops_rows, true, "jobs or steps are kept out of accounting",
     "remove nojobs and nosteps from AccountingStorageEnforce"},
    {linux_gatherer, false,
     "killed jobs can lose their CPU time, and shared memory counts once per process",
     "set JobAcctGatherType=jobacct_gather/cgroup"},
    {counts_cache, false, "this Slurm counts cached files as memory",
     "with Slurm 25.11.1 or later and cgroup v2, set JobAcctGatherParams=no_file_cache"},
    {polls_rarely, false, "jobs are sampled too rarely to catch their peaks",
     "set JobAcctGatherFrequency=task=30"},
    {hides_gpus, false, "GPUs are left out of accounting", "add gres/gpu to AccountingStorageTRES"},
    {memory_not_allocated, false,
     "memory is not allocated to jobs, so its efficiency is against the request",
     "use a SelectTypeParameters value with _Memory, such as CR_Core_Memory"},
};

void slurm_settings_examine(struct health *health)
{
    g_autoptr(GHashTable) conf = slurm_conf_read();
    for (size_t i = 0; g_hash_table_size(conf) > 0 && i < G_N_ELEMENTS(rules); i++)
        if (rules[i].applies(conf))
            health_add_problem(health, rules[i].serious, rules[i].fix, "%s", rules[i].cause);
}
