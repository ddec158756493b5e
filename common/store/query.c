#include "common/store/query.h"

#include "common/store/database.h"

#include <inttypes.h>

struct value {
    enum storage storage;
    int64_t integer;
    double real;
    const char *text; /* interned */
};

struct query *query_create(void)
{
    struct query *query = g_new0(struct query, 1);
    query->conditions = g_string_new(NULL);
    query->order = g_string_new(NULL);
    query->values = g_array_new(false, false, sizeof(struct value));
    query->limit = INT64_MAX;
    for (int i = 0; i < FIELD_COUNT; i++)
        query->wanted[i] = true;
    return query;
}

struct query *query_copy(const struct query *query)
{
    struct query *copy = g_memdup2(query, sizeof *query);
    copy->conditions = g_string_new(query->conditions->str);
    copy->order = g_string_new(query->order->str);
    copy->values = g_array_copy(query->values);
    return copy;
}

void query_append_column(struct query *query, const struct field *field)
{
    query->tested[field - record_fields] = true;
    g_string_append_printf(query->conditions, "\"%s\"", field->name);
}

void query_destroy(struct query *query)
{
    g_string_free(query->conditions, true);
    g_string_free(query->order, true);
    g_array_unref(query->values);
    g_free(query);
}

static void append_value(struct query *query, struct value value)
{
    g_array_append_val(query->values, value);
    g_string_append_c(query->conditions, '?');
}

void query_append_integer(struct query *query, int64_t value)
{
    append_value(query, (struct value){AS_INTEGER, .integer = value});
}

void query_append_real(struct query *query, double value)
{
    append_value(query, (struct value){AS_REAL, .real = value});
}

void query_append_text(struct query *query, const char *value)
{
    /* Stored texts were made valid in the same way, and PostgreSQL takes no others. */
    g_autofree char *valid = g_utf8_make_valid(value, -1);
    append_value(query, (struct value){AS_TEXT, .text = g_intern_string(valid)});
}

void query_sort_by(struct query *query, const struct field *field, bool descending)
{
    const char *direction = descending ? "DESC" : "ASC";
    if (field == &record_fields[FIELD_id])
        g_string_append_printf(query->order, "id_base %s, id_part %s, ", direction, direction);
    else
        g_string_append_printf(query->order, "\"%s\" %s NULLS LAST, ", field->name, direction);
}

void query_require_window(struct query *query, int64_t start, int64_t end)
{
    if (!known(start) && !known(end))
        return;
    query->narrow = query->tested[FIELD_end_time] = true;
    g_string_append(query->conditions, " AND end_time >= ");
    query_append_integer(query, known_or(start, 0));
    g_string_append(query->conditions, " AND end_time < ");
    query_append_integer(query, known_or(end, INT64_MAX));
}

static void append_whole_ids(struct query *query, const struct job_id *ids, size_t count)
{
    g_string_append(query->conditions, " IN (NULL");
    for (size_t i = 0; i < count; i++) {
        if (ids[i].part == NO_PART) {
            g_string_append_c(query->conditions, ',');
            query_append_integer(query, ids[i].base);
        }
    }
    g_string_append_c(query->conditions, ')');
}

void query_require_ids(struct query *query, const struct job_id *ids, size_t count)
{
    GString *sql = query->conditions;
    query->narrow = query->tested[FIELD_id] = true;
    g_string_append(sql, " AND run IN (SELECT run FROM jobs WHERE id_base");
    append_whole_ids(query, ids, count);
    g_string_append(sql, " UNION ALL SELECT run FROM jobs WHERE id_part >= 0 AND job_id");
    append_whole_ids(query, ids, count);
    g_string_append(sql, " UNION ALL SELECT run FROM (VALUES (0, 0)");
    for (size_t i = 0; i < count; i++) {
        if (ids[i].part != NO_PART) {
            g_string_append(sql, ",(");
            query_append_integer(query, ids[i].base);
            g_string_append_c(sql, ',');
            query_append_integer(query, ids[i].part);
            g_string_append_c(sql, ')');
        }
    }
    g_string_append(sql,
                    ") AS asked CROSS JOIN jobs WHERE id_base = column1 AND id_part = column2)");
}

struct statement *database_prepare_query(struct store *store, const char *sql,
                                         const struct query *query, GError **error)
{
    struct statement *statement = store->engine->prepare(store, sql, false, error);
    for (int i = 0; i < (int)query->values->len; i++) {
        const struct value *value = &g_array_index(query->values, struct value, i);
        if (value->storage == AS_TEXT)
            bind_text(statement, i + 1, value->text);
        else if (value->storage == AS_REAL)
            bind_real(statement, i + 1, value->real);
        else
            bind_integer(statement, i + 1, value->integer);
    }
    return statement;
}

static struct statement *prepare(struct store *store, const struct query *query, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT ");
    for (int i = 0; i < FIELD_COUNT; i++)
        if (query->wanted[i])
            g_string_append_printf(sql, "\"%s\",", record_fields[i].name);
    g_string_append_printf(sql, "0 FROM jobs WHERE 1 = 1%s", query->conditions->str);
    /* The plus keeps SQLite from walking the whole id index to save itself a small sort. */
    if (!query->in_any_order)
        g_string_append_printf(sql, " ORDER BY %s%sid_base, id_part, submit_time NULLS FIRST, run",
                               query->order->str, query->narrow ? "+" : "");
    /* With any limit, SQLite sorts through a B-tree, which is far slower than its merge sort. */
    if (query->limit < INT64_MAX)
        g_string_append_printf(sql, " LIMIT %" PRId64, query->limit);
    return database_prepare_query(store, sql->str, query, error);
}

bool store_scan(struct store *store, const struct query *query, record_visitor_f visit,
                void *context, GError **error)
{
    struct statement *statement = prepare(store, query, error);
    struct record record;
    record_clear(&record);
    const struct field *fields[FIELD_COUNT];
    int columns = 0;
    for (int i = 0; i < FIELD_COUNT; i++)
        if (query->wanted[i])
            fields[columns++] = &record_fields[i];
    while (statement_next(statement, error)) {
        for (int i = 0; i < columns; i++)
            column_field(statement, i, &record, fields[i]);
        if (!visit(&record, context, error))
            break;
    }
    return statement_end(statement) && !*error;
}
