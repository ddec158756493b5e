#include "reader/report/row.h"

#include <string.h>

static const struct field fields[] = {
#define X(name) \
    {#name, KIND_TEXT, offsetof(struct report_row, labels[KEY_##name]), "a key for --by"},
    FIELD_KEYS(X) PERIOD_KEYS(X)
#undef X
#define X(name, kind, needs, value, help) \
    {#name, KIND_##kind, offsetof(struct report_row, name), help},
        ROW_FIELDS(X)
#undef X
};

const struct field_set row_field_set = {fields, G_N_ELEMENTS(fields)};

enum key row_field_key(const struct field *field)
{
    return (enum key)MIN(field - fields, KEY_COUNT);
}

unsigned row_field_needs(const struct field *field)
{
#define X(name, kind, needs, value, help) needs,
    static const unsigned needs[] = {ROW_FIELDS(X)};
#undef X
    return row_field_key(field) < KEY_COUNT ? 0 : needs[field - fields - KEY_COUNT];
}

static int64_t whole(double value)
{
    return fabs(value) < 0x1p62 ? llround(value) : UNKNOWN;
}

static double share(int64_t part, int64_t all)
{
    return all > 0 ? (double)part / (double)all : NAN;
}

static double hours(const struct totals *totals, enum resource resource, int64_t amount)
{
    int64_t unknown = totals->of[resource].runs_unknown;
    if (unknown > 0 && unknown == totals->runs - totals->never_started)
        return NAN;
    return (double)amount / (resource == MEMORY ? 1024 : 1000) / 3600;
}

static double held(const struct totals *totals, enum resource resource)
{
    return hours(totals, resource, totals->of[resource].held);
}

static double measured(const struct totals *totals, enum resource resource, int64_t amount)
{
    const struct resource_totals *of = &totals->of[resource];
    return of->held > 0 && of->unmeasured == of->held ? NAN : hours(totals, resource, amount);
}

static double share_measured(const struct totals *totals, enum resource resource)
{
    const struct resource_totals *of = &totals->of[resource];
    return share(of->held - of->unmeasured, of->held);
}

static double efficiency(const struct totals *totals, enum resource resource)
{
    const struct resource_totals *of = &totals->of[resource];
    return share(of->used, of->held - of->unmeasured);
}

static double requested(const struct totals *totals, enum resource resource)
{
    return totals->runs_with_request ? hours(totals, resource, totals->requested[resource]) : NAN;
}

static double lost(const struct totals *totals, enum loss loss)
{
    return hours(totals, CORES, totals->lost[loss]);
}

struct report_row row_of(const struct group *group)
{
    static const struct totals no_runs;
    static struct group undetailed;
    const struct totals *now = &group->totals, *then = group->previous ? group->previous : &no_runs;
    const struct details *details = group->details ? group->details : details_of(&undetailed);
    struct report_row row = {
#define X(name, kind, needs, value, help) .name = value,
        ROW_FIELDS(X)
#undef X
    };
    memcpy(row.labels, group->labels, sizeof row.labels);
    return row;
}

struct ranked {
    struct group *group;
    union {
        double number;
        const char *text;
    } values[MOST_SORT_KEYS];
};

/* Unknown values come last. */
static int by_keys(const void *left, const void *right, void *context)
{
    const struct ranked *a = left, *b = right;
    const GArray *keys = context;
    for (guint i = 0; i < keys->len; i++) {
        const struct sort_key *key = &g_array_index(keys, struct sort_key, i);
        double x = a->values[i].number, y = b->values[i].number;
        bool text = key->field->kind == KIND_TEXT;
        if (!text && !isnan(x) != !isnan(y))
            return isnan(x) ? 1 : -1;
        int order = text ? g_strcmp0(a->values[i].text, b->values[i].text) : (x > y) - (x < y);
        if (order)
            return key->descending ? -order : order;
    }
    int order = 0;
    for (int key = 0; !order && key < KEY_COUNT; key++)
        order = g_strcmp0(a->group->labels[key], b->group->labels[key]);
    return order;
}

void rows_sort(GPtrArray *groups, const GArray *keys)
{
    if (groups->len == 0)
        return;
    g_autofree struct ranked *ranking = g_new(struct ranked, groups->len);
    for (guint i = 0; i < groups->len; i++) {
        struct report_row row = row_of(groups->pdata[i]);
        ranking[i].group = groups->pdata[i];
        for (guint k = 0; k < keys->len; k++) {
            const struct field *field = g_array_index(keys, struct sort_key, k).field;
            if (field->kind == KIND_TEXT)
                ranking[i].values[k].text = FIELD_TEXT(&row, field);
            else
                ranking[i].values[k].number = field_as_real(&row, field);
        }
    }
    qsort_r(ranking, groups->len, sizeof *ranking, by_keys, (void *)keys);
    for (guint i = 0; i < groups->len; i++)
        groups->pdata[i] = ranking[i].group;
}
