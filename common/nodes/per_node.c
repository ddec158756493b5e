#include "common/nodes/per_node.h"

#include "common/json.h"

#include <json.h>
#include <string.h>

static const struct {
    const char *code, *meaning;
} gaps[GAP_COUNT] = {
#define X(symbol, code, meaning) [GAP_##symbol] = {#code, meaning},
    GPU_GAPS(X)
#undef X
};

/* Rounded, since the timelines are most of the field. */
static const struct {
    const char *name;
    double steps_per_unit;
} series_formats[SERIES_COUNT] = {{"cpu_cores", 100}, {"memory_mib", 1}, {"gpu_utilization", 100}};

const char *gpu_gap_meaning(enum gpu_gap gap)
{
    return gaps[gap].meaning;
}

static void write_number(GString *out, double value)
{
    if (isnan(value))
        g_string_append(out, "null");
    else if (value == floor(value) && value < 1e18)
        append_integer(out, (int64_t)value);
    else
        append_real(out, value);
}

static void write_member(GString *out, const char *name, double value)
{
    g_string_append_printf(out, "\"%s\":", name);
    write_number(out, value);
    g_string_append_c(out, ',');
}

/* Replaces the comma after the last item, if there was one. */
static void close_with(GString *out, const char *closing)
{
    g_string_truncate(out, out->len - (out->str[out->len - 1] == ','));
    g_string_append(out, closing);
}

static void write_gpu(GString *out, const struct gpu_use *gpu)
{
    g_string_append_c(out, '{');
#define X(name) write_member(out, #name, gpu->name);
    GPU_FIGURES(X)
#undef X
    g_string_append(out, "\"unknown_because\":");
    if (gpu->gap)
        json_append_string(out, gaps[gpu->gap].code);
    else
        g_string_append(out, "null");
    g_string_append(out, "},");
}

/* What a series is divided by; NAN if it was not measured. */
static double series_divisor(const struct node_use *use, enum series series)
{
    if (series != SERIES_GPU)
        return isnan(series == SERIES_CPU ? use->cpu_seconds : use->memory_mean_bytes) ? NAN : 1;
    for (int i = 0; i < use->gpu_count; i++)
        if (isnan(use->gpus[i].gpu_utilization_mean))
            return NAN;
    return use->gpu_count > 0 ? (double)use->gpu_count : NAN;
}

static void write_series(GString *out, const struct summary *summary, enum series series)
{
    const struct timeline *timeline = &summary->timelines[series];
    double divisor = series_divisor(&summary->use, series),
           steps = series_formats[series].steps_per_unit;
    g_string_append_printf(out, "\"%s\":%s", series_formats[series].name,
                           isnan(divisor) ? "null," : "[");
    if (isnan(divisor))
        return;
    for (int i = 0; i < TIMELINE_BUCKETS; i++) {
        double seconds = span_seconds(timeline_bucket(timeline, i, summary->life));
        if (seconds <= 0)
            continue;
        write_number(out,
                     round(timeline->amounts[i] / fmax(seconds, 1e-3) / divisor * steps) / steps);
        g_string_append_c(out, ',');
    }
    close_with(out, "],");
}

static void write_node(GString *out, const struct summary *summary)
{
    const struct node_use *use = &summary->use;
    g_string_append(out, "{\"node\":");
    json_append_string(out, use->node);
    g_string_append_c(out, ',');
#define X(name) write_member(out, #name, use->name);
    NODE_FIGURES(X)
#undef X
    g_string_append(out, "\"gpus\":[");
    for (int i = 0; i < use->gpu_count; i++)
        write_gpu(out, &use->gpus[i]);
    close_with(out, "],\"timeline\":{");
    write_member(out, "start_time", summary->timelines->start);
    write_member(out, "step_seconds", summary->timelines->width);
    for (int series = 0; series < SERIES_COUNT; series++)
        write_series(out, summary, series);
    close_with(out, "}},");
}

void per_node_write(GString *out, const struct summary *summaries, size_t count)
{
    g_string_append_c(out, '[');
    for (size_t i = 0; i < count; i++)
        write_node(out, &summaries[i]);
    close_with(out, "]");
}

static json_object *member(json_object *object, const char *name)
{
    json_object *value = NULL;
    json_object_object_get_ex(object, name, &value);
    return value;
}

static double number(json_object *value)
{
    bool numeric =
        json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
    double figure = numeric ? json_object_get_double(value) : NAN;
    return figure >= 0 && figure < 1e18 ? figure : NAN;
}

static int length_of(json_object *list, size_t most)
{
    return json_object_is_type(list, json_type_array)
               ? (int)MIN(json_object_array_length(list), most)
               : 0;
}

static struct gpu_use read_gpu(json_object *object)
{
    struct gpu_use gpu = {.gap = GAP_NONE};
#define X(name) gpu.name = number(member(object, #name));
    GPU_FIGURES(X)
#undef X
    const char *code = json_object_get_string(member(object, "unknown_because"));
    for (int gap = GAP_NONE + 1; code && gap < GAP_COUNT; gap++)
        if (strcmp(code, gaps[gap].code) == 0)
            gpu.gap = gap;
    return gpu;
}

static void read_use(json_object *object, struct node_use *use)
{
    const char *node = json_object_get_string(member(object, "node"));
    g_autofree char *valid = g_utf8_make_valid(node ? node : "", -1);
    g_utf8_strncpy(use->node, valid,
                   strlen(valid) > LONGEST_NODE_NAME ? LONGEST_NODE_NAME / 4 : LONGEST_NODE_NAME);
#define X(name) use->name = number(member(object, #name));
    NODE_FIGURES(X)
#undef X
    json_object *gpus = member(object, "gpus");
    use->gpu_count = length_of(gpus, MOST_GPUS);
    for (int i = 0; i < use->gpu_count; i++)
        use->gpus[i] = read_gpu(json_object_array_get_idx(gpus, i));
}

static void read_rates(json_object *object, struct node_rates *rates)
{
    rates->start = number(member(object, "start_time"));
    rates->step = number(member(object, "step_seconds"));
    for (int series = 0; series < SERIES_COUNT; series++) {
        json_object *values = member(object, series_formats[series].name);
        rates->counts[series] =
            rates->start >= 0 && rates->step >= 1 ? length_of(values, TIMELINE_BUCKETS) : 0;
        for (int i = 0; i < rates->counts[series]; i++)
            rates->values[series][i] = fmax(0, number(json_object_array_get_idx(values, i)));
    }
}

void per_node_read(const char *json, node_visitor_f visit, void *context)
{
    json_object *list = json ? json_tokener_parse(json) : NULL;
    for (int i = 0; i < length_of(list, G_MAXINT); i++) {
        json_object *object = json_object_array_get_idx(list, i);
        struct node_use use;
        struct node_rates rates;
        read_use(object, &use);
        read_rates(member(object, "timeline"), &rates);
        visit(&use, &rates, context);
    }
    json_object_put(list);
}

double per_node_largest(const char *json, const char *key)
{
    double most = 0;
    while (json && (json = strstr(json, key)))
        most = fmax(most, g_ascii_strtod(json += strlen(key), NULL));
    return most;
}

bool node_is_idle(const struct node_use *use, double seconds)
{
    for (int i = 0; i < use->gpu_count; i++)
        if (use->gpus[i].gpu_utilization_peak > 0)
            return false;
    return use->cpu_seconds < IDLE_NODE_CORES * seconds;
}
