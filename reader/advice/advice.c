#include "reader/advice/rules.h"

#include <inttypes.h>

void add_finding(struct inquiry *inquiry, enum finding_kind kind, double hours, double weight,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding finding = {kind, hours, hours * weight, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(inquiry->advice->findings, finding);
    inquiry->advice->score += finding.score;
}

struct words which_run(const struct inquiry *inquiry, const char *superlative)
{
    return inquiry->history->len == 1
               ? words("it")
               : words("the %s of %u runs", superlative, inquiry->history->len);
}

struct words some_runs(const struct inquiry *inquiry, int64_t count)
{
    return inquiry->history->len == 1
               ? words("it")
               : words("%" PRId64 " of %u runs", count, inquiry->history->len);
}

static int by_score(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    return (a->score < b->score) - (a->score > b->score);
}

static void free_evidence(void *finding)
{
    g_free(((struct finding *)finding)->evidence);
}

struct advice *advise(const GArray *history, const struct adviser *adviser)
{
    struct advice *advice = g_new0(struct advice, 1);
    advice->runs = history->len;
    advice->findings = g_array_new(false, false, sizeof(struct finding));
    g_array_set_clear_func(advice->findings, free_evidence);
    struct inquiry inquiry = {history, &adviser->settings, .advice = advice};
    double longest[2] = {0}; /* by whether it succeeded */
    EACH_RUN (run, history) {
        longest[run->outcome == SUCCEEDED] = fmax(longest[run->outcome == SUCCEEDED], run->seconds);
        if (run->trusted)
            inquiry.latest = run;
    }
    inquiry.longest_is_unfinished = longest[false] > longest[true];
    judge_cpus(&inquiry);
    judge_gpus(&inquiry);
    judge_memory(&inquiry);
    judge_time(&inquiry);
    judge_job_size(&inquiry);
    g_array_sort(advice->findings, by_score);
    if (advice->findings->len > 0)
        return advice;
    advice_destroy(advice);
    return NULL;
}

void advice_destroy(struct advice *advice)
{
    if (!advice)
        return;
    g_array_unref(advice->findings);
    g_free(advice->cluster);
    g_free(advice->user);
    g_free(advice->name);
    g_free(advice->latest_id);
    g_free(advice);
}
