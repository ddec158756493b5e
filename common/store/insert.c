#include "common/store/insert.h"

#include "common/store/identity.h"
#include "common/store/rollup_write.h"

static const char NOTE_CLUSTER[] = "INSERT INTO clusters VALUES (?1) ON CONFLICT DO NOTHING";

static bool note_cluster(struct store *store, const char *cluster, GError **error)
{
    if (!*cluster || g_strcmp0(cluster, store->noted_cluster) == 0)
        return true;
    struct statement *statement = database_statement(store, NOTE_CLUSTER, error);
    bind_text(statement, 1, cluster);
    store->noted_cluster = g_intern_string(cluster);
    return statement_run(statement, error);
}

/* With FAIL, SQLite keeps no journal by which to undo just this statement. */
static const char *insert_sql(const struct insert_columns *columns, int rows)
{
    g_autoptr(GString) sql = g_string_new("INSERT OR FAIL INTO jobs (");
    for (int i = 0; i < columns->count; i++)
        g_string_append_printf(sql, "\"%s\",", columns->fields[i]->name);
    g_string_append(sql, "id_base, id_part, origin, logged, run) VALUES ");
    for (int row = 0; row < rows; row++) {
        g_string_append(sql, row > 0 ? ",(" : "(");
        for (int i = 0; i < columns->count; i++)
            g_string_append(sql, "?,");
        g_string_append(sql, "?,?,?,?,?)");
    }
    return g_intern_string(sql->str);
}

static void widen_columns(struct insert_columns *columns, const struct record *record)
{
    if (!columns->for_one)
        for (int i = 0; i < FIELD_COUNT; i++)
            columns->fields[i] = &record_fields[i];
    int before = columns->count;
    for (int i = before; i < FIELD_COUNT; i++) {
        const struct field *field = columns->fields[i];
        if (!field_is_known(record, field))
            continue;
        columns->fields[i] = columns->fields[columns->count];
        columns->fields[columns->count++] = field;
    }
    if (columns->count > before) {
        columns->for_one = insert_sql(columns, 1);
        columns->for_many = insert_sql(columns, ROWS_PER_INSERT);
    }
}

static bool insert_rows(struct store *store, const struct new_row *rows, int count, GError **error)
{
    const struct insert_columns *columns = &store->insert_columns;
    struct statement *statement =
        database_statement(store, count == 1 ? columns->for_one : columns->for_many, error);
    int position = 1;
    for (const struct new_row *row = rows; row < rows + count; row++) {
        for (int i = 0; i < columns->count; i++)
            bind_field(statement, position++, row->record, columns->fields[i]);
        const int64_t own[] = {row->id.base, row->id.part, row->origin, row->logged, row->run};
        for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
            bind_integer(statement, position++, own[i]);
    }
    return statement_run(statement, error);
}

bool inserts_flush(struct store *store, struct inserts *inserts, GError **error)
{
    int count = inserts->count;
    inserts->count = 0;
    if (count == ROWS_PER_INSERT)
        return insert_rows(store, inserts->rows, count, error);
    for (int i = 0; i < count; i++)
        if (!insert_rows(store, &inserts->rows[i], 1, error))
            return false;
    return true;
}

bool inserts_add(struct store *store, struct inserts *inserts, const struct record *record,
                 enum origin origin, bool logged, GError **error)
{
    widen_columns(&store->insert_columns, record);
    struct job_id id = identity_of(record);
    inserts->rows[inserts->count++] =
        (struct new_row){record, id, origin, logged, identity_add(store, id, record)};
    return note_cluster(store, record->cluster, error) && rollup_count(store, record, 1, error) &&
           (inserts->count < ROWS_PER_INSERT || inserts_flush(store, inserts, error));
}

bool inserts_may_have(const struct inserts *inserts, const struct record *record)
{
    struct job_id id = identity_of(record);
    for (const struct new_row *row = inserts->rows; row < inserts->rows + inserts->count; row++)
        if ((row->id.base == id.base && row->id.part == id.part) ||
            (known(record->job_id) &&
             record->job_id == (row->id.part == NO_PART ? row->id.base : row->record->job_id)))
            return true;
    return false;
}
