#include "common/store/insert.h"

#include "common/store/identity.h"
#include "common/store/rollup_write.h"

/* With FAIL, SQLite keeps no journal by which to undo just this statement. */
#define INSERT "INSERT OR FAIL INTO jobs VALUES "
#define X(name, kind, help) "?,"
#define ROW "(" RECORD_FIELDS(X) "?,?,?,?,?)"
static const char INSERT_ONE[] = INSERT ROW;
static const char INSERT_MANY[] = INSERT FOUR_TIMES(FOUR_TIMES(ROW));
#undef X
G_STATIC_ASSERT(ROWS_PER_INSERT == 4 * 4);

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

static bool insert_rows(struct store *store, const char *sql, const struct new_row *rows, int count,
                        GError **error)
{
    struct statement *statement = database_statement(store, sql, error);
    int position = 1;
    for (const struct new_row *row = rows; row < rows + count; row++) {
        for (int i = 0; i < FIELD_COUNT; i++, position++)
            bind_field(statement, position, row->record, &record_fields[i]);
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
        return insert_rows(store, INSERT_MANY, inserts->rows, count, error);
    for (int i = 0; i < count; i++)
        if (!insert_rows(store, INSERT_ONE, &inserts->rows[i], 1, error))
            return false;
    return true;
}

bool inserts_add(struct store *store, struct inserts *inserts, const struct record *record,
                 enum origin origin, bool logged, GError **error)
{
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
