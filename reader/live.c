#include "reader/live.h"

#include "common/formulas.h"

#include <string.h>

struct finding {
    const struct job_id *id;
    const struct site *site;
    GArray *runs;
    GStringChunk *texts;
};

static bool mask_has_task(const char *mask, int64_t task)
{
    if (!mask || !g_str_has_prefix(mask, "0x"))
        return false;
    int64_t position = (int64_t)strlen(mask) - 1 - task / 4;
    return position >= 2 && MAX(g_ascii_xdigit_value(mask[position]), 0) & 1 << task % 4;
}

static bool is_task(const struct job_id *id)
{
    return id->separator == '_' && id->part != RANGE_PART;
}

static bool keep_run(const struct run *run, void *context, G_GNUC_UNUSED GError **error)
{
    struct finding *finding = context;
    const struct job_id *wanted = finding->id;
    struct job_id id;
    job_id_parse(run->job.id, &id);
    bool matches = wanted->separator ? id.base == wanted->base && id.part == wanted->part
                                     : id.base == wanted->base || run->job.job_id == wanted->base;
    bool in_range = is_task(wanted) && id.base == wanted->base && is_array_range(&run->job) &&
                    mask_has_task(run->task_mask, wanted->part);
    if (!matches && !in_range)
        return true;
    struct record record =
        known(run->job.end_time) ? record_from_run(run, finding->site) : run->job;
    record_keep_texts(&record, finding->texts);
    g_array_append_val(finding->runs, record);
    return true;
}

static int by_id(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    struct job_id id_a, id_b;
    job_id_parse(a->id, &id_a);
    job_id_parse(b->id, &id_b);
    return (id_a.part > id_b.part) - (id_a.part < id_b.part);
}

bool live_fetch(struct live *live, const char *cluster, const struct job_id *id, GArray *runs,
                GStringChunk *texts, GError **error)
{
    if (!live->slurmdbd && !(live->slurmdbd = slurmdbd_create(cluster, error)))
        return false;
    struct finding finding = {id, slurmdbd_site(live->slurmdbd), runs, texts};
    struct job_selector job = {(uint32_t)id->base, is_task(id) ? id->part : UNKNOWN,
                               .with_parts = true};
    bool fetched = slurmdbd_fetch(live->slurmdbd, &job, 1, keep_run, &finding, error);
    /* A task has no row of its own until it starts: it is in the array's range. */
    if (fetched && runs->len == 0 && is_task(id)) {
        job.task = UNKNOWN;
        fetched = slurmdbd_fetch(live->slurmdbd, &job, 1, keep_run, &finding, error);
    }
    g_array_sort(runs, by_id); /* stable, so each task's runs stay in order */
    return fetched;
}

void live_close(struct live *live)
{
    slurmdbd_destroy(live->slurmdbd);
}
