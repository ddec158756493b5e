#include "reader/advice/search.h"

#include "common/json.h"

#include <string.h>

struct search {
    struct adviser adviser;
    size_t limit;
    GPtrArray *found;
    int64_t runs;

    /* Of the runs in hand. */
    GArray *history;
    GString *key, *next_key;
    struct record first;
    GStringChunk *texts;
    GString *latest_id;
};

static int by_score(const void *left, const void *right)
{
    const struct advice *a = *(struct advice *const *)left, *b = *(struct advice *const *)right;
    return (a->score < b->score) - (a->score > b->score);
}

static void keep_best(struct search *search)
{
    g_ptr_array_sort(search->found, by_score);
    g_ptr_array_set_size(search->found, (gint)MIN(search->found->len, search->limit));
}

static void conclude(struct search *search)
{
    struct advice *advice =
        search->history->len > 0 ? advise(search->history, &search->adviser) : NULL;
    g_array_set_size(search->history, 0);
    if (!advice)
        return;
    advice->cluster = g_strdup(search->first.cluster);
    advice->user = g_strdup(search->first.user);
    advice->name = g_strdup(search->first.name);
    advice->latest_id = g_strdup(search->latest_id->str);
    g_ptr_array_add(search->found, advice);
    if (search->found->len > 2 * search->limit)
        keep_best(search);
}

/* The parts of a heterogeneous job share a name, but each has a request of its own. */
#define ORDER \
    "cluster, \"user\" NULLS FIRST, name NULLS FIRST, CASE WHEN name IS NULL THEN id_base ELSE 0 " \
    "END, " \
    "CASE WHEN het_job_id IS NULL THEN -1 ELSE id_part END, "

static void make_key(GString *key, const struct record *record)
{
    struct job_id id;
    job_id_parse(record->id, &id);
    append_key_part(g_string_truncate(key, 0), record->cluster);
    append_key_part(key, record->user);
    append_key_part(key, record->name);
    append_integer(key, record->name ? 0 : id.base);
    append_key_part(key, id.separator == '+' ? strchr(record->id, '+') : NULL);
}

static bool take(const struct record *record, void *context, G_GNUC_UNUSED GError **error)
{
    struct search *search = context;
    search->runs++;
    make_key(search->next_key, record);
    if (!g_string_equal(search->key, search->next_key)) {
        conclude(search);
        g_string_assign(search->key, search->next_key->str);
        g_string_chunk_clear(search->texts);
        search->first = *record;
        record_keep_texts(&search->first, search->texts);
    }
    if (!(record->notes & NOTE_NEVER_STARTED))
        g_string_assign(search->latest_id, record->id);
    history_add(search->history, record, &search->adviser);
    return true;
}

static void destroy(void *advice)
{
    advice_destroy(advice);
}

GPtrArray *advice_search(struct store *store, const struct query *query, size_t limit,
                         int64_t *runs, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(destroy);
    g_autoptr(GArray) history = history_create();
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GString) next_key = g_string_new(NULL);
    g_autoptr(GString) latest_id = g_string_new(NULL);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    struct search search = {.limit = limit,
                            .found = found,
                            .history = history,
                            .key = key,
                            .next_key = next_key,
                            .texts = texts,
                            .latest_id = latest_id};

    struct query *ordered = query_copy(query);
    memcpy(ordered->wanted, history_fields, sizeof ordered->wanted);
    ordered->wanted[FIELD_cluster] = ordered->wanted[FIELD_user] = ordered->wanted[FIELD_name] =
        ordered->wanted[FIELD_id] = true;
    g_string_append(ordered->order, ORDER);
    if (adviser_open(&search.adviser, store, error) &&
        store_scan(store, ordered, take, &search, error)) {
        conclude(&search);
        keep_best(&search);
    }
    query_destroy(ordered);
    adviser_close(&search.adviser);
    *runs = search.runs;
    return *error ? NULL : g_steal_pointer(&found);
}
