#include "reader/report/summary.h"

#include "common/store/rollup_read.h"
#include "reader/report/period.h"

#include <string.h>

#define X(name) FIELD_##name,
static const enum field_id KEY_FIELDS[] = {FIELD_KEYS(X)};
#undef X

struct adding {
    struct summary *summary;
    bool previous;
    bool by_rollups; /* so the time is the period's, not the record's */
    int64_t time;
};

static void free_group(void *pointer)
{
    struct group *group = pointer;
    g_free(group->previous);
    g_free(group->details);
    g_free(group);
}

struct summary *summary_create(const bool by[KEY_COUNT])
{
    struct summary *summary = g_new0(struct summary, 1);
    memcpy(summary->by, by, sizeof summary->by);
    summary->groups = g_ptr_array_new_with_free_func(free_group);
    summary->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    summary->texts = g_string_chunk_new(16384);
    summary->name = g_string_new(NULL);
    return summary;
}

void summary_destroy(struct summary *summary)
{
    g_ptr_array_unref(summary->groups);
    g_hash_table_unref(summary->by_name);
    g_string_chunk_free(summary->texts);
    g_string_free(summary->name, true);
    g_free(summary->total.previous);
    g_free(summary->total.details);
    g_free(summary);
}

bool summary_has_period(const bool by[KEY_COUNT])
{
    return by[KEY_day] || by[KEY_week] || by[KEY_month];
}

static struct group *group_at(struct summary *summary, const struct record *record, int64_t time,
                              GError **error)
{
    const char *labels[KEY_COUNT] = {NULL};
    struct words periods[KEY_COUNT - KEY_day];
    g_string_truncate(summary->name, 0);
    for (int key = 0; key < KEY_COUNT; key++) {
        if (!summary->by[key])
            continue;
        const char *value =
            key < KEY_day ? FIELD_TEXT(record, &record_fields[KEY_FIELDS[key]]) : NULL;
        if (key >= KEY_day && known(time)) {
            periods[key - KEY_day] = period_label((enum period)(key - KEY_day), time);
            value = periods[key - KEY_day].text;
        }
        labels[key] = value && *value ? value : NO_VALUE_LABEL;
        append_key_part(summary->name, labels[key]);
    }
    struct group *group = g_hash_table_lookup(summary->by_name, summary->name->str);
    if (group)
        return group;
    if (summary->groups->len == MOST_GROUPS) {
        fail(error,
             "the report would have over %d rows: use fewer keys, a filter or a shorter window",
             MOST_GROUPS);
        return NULL;
    }
    group = g_new0(struct group, 1);
    for (int key = 0; key < KEY_COUNT; key++)
        group->labels[key] =
            labels[key] ? g_string_chunk_insert(summary->texts, labels[key]) : NULL;
    g_hash_table_insert(summary->by_name, g_string_chunk_insert(summary->texts, summary->name->str),
                        group);
    g_ptr_array_add(summary->groups, group);
    return group;
}

struct group *summary_group_of(struct summary *summary, const struct record *record, GError **error)
{
    return group_at(summary, record, record->end_time, error);
}

static struct totals *totals_in(struct group *group, bool previous)
{
    if (previous && !group->previous)
        group->previous = g_new0(struct totals, 1);
    return previous ? group->previous : &group->totals;
}

static struct totals *find_totals(const struct record *record, void *context, GError **error)
{
    struct adding *adding = context;
    struct group *group = group_at(adding->summary, record,
                                   adding->by_rollups ? adding->time : record->end_time, error);
    return group ? totals_in(group, adding->previous) : NULL;
}

struct query *summary_query(const struct summary *summary, const struct query *query,
                            struct window window)
{
    struct query *copy = query_copy(query);
    query_require_window(copy, window.start, window.end);
    memset(copy->wanted, 0, sizeof copy->wanted);
    for (int key = 0; key < KEY_day; key++)
        copy->wanted[KEY_FIELDS[key]] = summary->by[key];
    copy->wanted[FIELD_end_time] = summary_has_period(summary->by);
    return copy;
}

static bool add_by_periods(struct adding *adding, struct store *store, struct rollup_reader *reader,
                           struct window window, GError **error)
{
    adding->by_rollups = true;
    adding->time = UNKNOWN;
    if (!known(window.start) && !known(window.end) &&
        !rollup_read(reader, UNKNOWN, UNKNOWN, find_totals, adding, error))
        return false;
    int64_t last = MIN(known_or(window.end, END_OF_TIME), END_OF_TIME);
    for (int64_t start = known_or(window.start, 0), end; start < last; start = end) {
        /* The first run from here on: there may be years without any. */
        if (!store_nth_end_after(store, start - 1, 1, &adding->time, error))
            return false;
        if (!known(adding->time) || adding->time >= last)
            break;
        end = last;
        for (int key = KEY_day; key < KEY_COUNT; key++)
            if (adding->summary->by[key])
                end = MIN(end, period_end((enum period)(key - KEY_day), adding->time));
        if (!rollup_read(reader, start, end, find_totals, adding, error))
            return false;
    }
    return true;
}

static bool add(struct adding *adding, struct store *store, const struct query *filters,
                struct window window, GError **error)
{
    struct summary *summary = adding->summary;
    struct query *query = summary_query(summary, filters, (struct window){UNKNOWN, UNKNOWN});
    bool grouped[FIELD_COUNT];
    memcpy(grouped, query->wanted, sizeof grouped);
    grouped[FIELD_end_time] = false;
    struct rollup_reader *reader = rollup_reader_create(store, query, grouped, error);
    if (reader) {
        add_by_periods(adding, store, reader, window, error);
        rollup_reader_destroy(reader);
    } else if (!*error) {
        query_require_window(query, window.start, window.end);
        store_scan_totals(store, query, find_totals, adding, error);
    }
    query_destroy(query);

    for (guint i = 0; i < summary->groups->len; i++) {
        struct group *group = summary->groups->pdata[i];
        if (!adding->previous || group->previous)
            totals_add(totals_in(&summary->total, adding->previous),
                       totals_in(group, adding->previous), 1);
    }
    return !*error;
}

bool summary_add(struct summary *summary, struct store *store, const struct query *query,
                 struct window window, GError **error)
{
    return add(&(struct adding){.summary = summary}, store, query, window, error);
}

bool summary_add_previous(struct summary *summary, struct store *store, const struct query *query,
                          struct window window, GError **error)
{
    summary->compared = true;
    return add(&(struct adding){.summary = summary, .previous = true}, store, query, window, error);
}
