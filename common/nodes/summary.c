#include "common/nodes/summary.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUMMARY_FORMAT "jobeff-summary-1 "
#define LARGEST_FIGURE 1e15
#define LATEST_TIME 1e11

void summary_begin(struct summary *summary, unsigned job_id, const char *node, double time,
                   double interval)
{
    *summary = (struct summary){.job_id = job_id, .life = {time, time}};
    snprintf(summary->use.node, sizeof summary->use.node, "%s", node);
#define X(name) summary->use.name = NAN;
    NODE_FIGURES(X)
#undef X
    for (int i = 0; i < SERIES_COUNT; i++)
        summary->timelines[i] = timeline_begin(time, interval);
}

struct gpu_use gpu_unknown(double index, enum gpu_gap gap)
{
    return (struct gpu_use){index, NAN, NAN, NAN, NAN, gap};
}

/* One walk over the figures serves both directions. */
struct codec {
    char *out, *out_end;
    const char *in;
    bool sound;
};

static void pass(struct codec *codec, double *figure)
{
    if (codec->out) {
        int room = (int)(codec->out_end - codec->out);
        int length = isnan(*figure) ? snprintf(codec->out, room, " nan")
                                    : snprintf(codec->out, room, " %.15g", *figure);
        codec->out += length < room ? length : 0;
        return;
    }
    char *end;
    *figure = strtod(codec->in, &end);
    codec->sound &= *codec->in == ' ' && end > codec->in &&
                    (isnan(*figure) || (*figure >= 0 && *figure <= LARGEST_FIGURE));
    codec->in = end;
}

static double pass_known(struct codec *codec, double figure, double most)
{
    pass(codec, &figure);
    codec->sound &= figure <= most;
    return codec->sound ? figure : 0;
}

static void pass_timelines(struct codec *codec, struct summary *summary)
{
    double start = pass_known(codec, summary->timelines->start, LATEST_TIME);
    double width = pass_known(codec, summary->timelines->width, LATEST_TIME);
    codec->sound &= width >= 1 && start <= summary->life.from &&
                    summary->life.to <= start + TIMELINE_BUCKETS * width;
    for (int series = 0; series < SERIES_COUNT; series++) {
        struct timeline *timeline = &summary->timelines[series];
        timeline->start = start;
        timeline->width = width;
        for (int i = 0; i < TIMELINE_BUCKETS; i++)
            timeline->amounts[i] = pass_known(codec, timeline->amounts[i], LARGEST_FIGURE);
    }
}

static void pass_summary(struct codec *codec, struct summary *summary)
{
    struct node_use *use = &summary->use;
    summary->job_id = (unsigned)pass_known(codec, summary->job_id, UINT_MAX);
    summary->life.from = pass_known(codec, summary->life.from, LATEST_TIME);
    summary->life.to = pass_known(codec, summary->life.to, LATEST_TIME);
    codec->sound &= summary->job_id > 0 && summary->life.from <= summary->life.to;
    summary->memory_peak_uncertain = pass_known(codec, summary->memory_peak_uncertain, 1) > 0;
#define X(name) pass(codec, &use->name);
    NODE_FIGURES(X)
#undef X
    pass_timelines(codec, summary);
    use->gpu_count = (int)pass_known(codec, use->gpu_count, MOST_GPUS);
    for (struct gpu_use *gpu = use->gpus; gpu < use->gpus + use->gpu_count; gpu++) {
#define X(name) pass(codec, &gpu->name);
        GPU_FIGURES(X)
#undef X
        gpu->gap = (enum gpu_gap)pass_known(codec, gpu->gap, GAP_COUNT - 1);
        codec->sound &= !(gpu->gpu_utilization_mean > 1) && !(gpu->gpu_utilization_peak > 1);
    }
}

size_t summary_encode(const struct summary *summary, char text[LONGEST_SUMMARY])
{
    struct summary copy = *summary;
    int length = snprintf(text, LONGEST_SUMMARY, SUMMARY_FORMAT "%s", copy.use.node);
    struct codec codec = {text + length, text + LONGEST_SUMMARY - 1, .sound = true};
    pass_summary(&codec, &copy);
    return (size_t)(stpcpy(codec.out, "\n") - text);
}

bool summary_decode(const char *text, struct summary *summary)
{
    *summary = (struct summary){0};
    if (strncmp(text, SUMMARY_FORMAT, strlen(SUMMARY_FORMAT)) != 0)
        return false;
    text += strlen(SUMMARY_FORMAT);
    size_t length = 0;
    for (; length < LONGEST_NODE_NAME && text[length] > ' ' && text[length] <= '~'; length++)
        summary->use.node[length] = text[length];
    struct codec codec = {.in = text + length, .sound = length > 0};
    pass_summary(&codec, summary);
    return codec.sound && strcmp(codec.in, "\n") == 0;
}
