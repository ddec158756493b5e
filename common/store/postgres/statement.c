#include "common/store/postgres/statement.h"

#include "common/store/postgres/dialect.h"
#include "common/store/postgres/session.h"

#include <string.h>

#define BINARY 1

/* From the server's catalogue, where they never change. */
enum { BYTEA = 17, INT8 = 20, TEXT = 25, FLOAT8 = 701 };

struct postgres_statement {
    struct statement common;
    char *sql;
    char name[16]; /* empty until the server has prepared it, which takes its parameters' types */

    /* By parameter, as libpq takes them. */
    Oid *types;
    const char **values;
    int *lengths, *formats;
    uint64_t *numbers; /* in network order */

    bool streaming;
    PGresult *result;
    int row;
};

static struct postgres_statement *own(struct statement *statement)
{
    return (struct postgres_statement *)statement;
}

static struct session *session_of(const struct postgres_statement *statement)
{
    return statement->common.store->connection;
}

struct statement *postgres_prepare(struct store *store, const char *sql, bool kept,
                                   G_GNUC_UNUSED GError **error)
{
    int count;
    char *translated = dialect_translate(sql, &count);
    struct postgres_statement *statement = g_new(struct postgres_statement, 1);
    *statement = (struct postgres_statement){
        {store->engine, store, count, kept, false},
        translated,
        .types = g_new0(Oid, count),
        .values = g_new0(const char *, count),
        .lengths = g_new0(int, count),
        .formats = g_new0(int, count),
        .numbers = g_new0(uint64_t, count),
    };
    return &statement->common;
}

static void set(struct postgres_statement *statement, int position, Oid type, const void *bytes,
                size_t length)
{
    statement->types[position - 1] = type;
    statement->values[position - 1] = bytes;
    statement->lengths[position - 1] = (int)length;
    statement->formats[position - 1] = BINARY;
}

void postgres_bind(struct statement *statement, int position, enum storage storage,
                   const void *value)
{
    if (storage == AS_TEXT) {
        const char *text = *(const char *const *)value;
        set(own(statement), position, TEXT, text, text ? strlen(text) : 0);
        return;
    }
    uint64_t *number = &own(statement)->numbers[position - 1];
    memcpy(number, value, sizeof *number);
    *number = GUINT64_TO_BE(*number);
    bool present =
        storage == AS_REAL ? !isnan(*(const double *)value) : known(*(const int64_t *)value);
    set(own(statement), position, storage == AS_REAL ? FLOAT8 : INT8, present ? number : NULL,
        sizeof *number);
}

void postgres_bind_bytes(struct statement *statement, int position, const void *bytes,
                         size_t length)
{
    set(own(statement), position, BYTEA, bytes, length);
}

static bool prepare_on_server(struct postgres_statement *statement, GError **error)
{
    if (*statement->name)
        return true;
    struct session *session = session_of(statement);
    g_snprintf(statement->name, sizeof statement->name, "s%d", ++session->prepared);
    PGresult *result = pq.PQprepare(session->server, statement->name, statement->sql,
                                    statement->common.parameter_count, statement->types);
    if (!session_check(statement->common.store, result, error))
        *statement->name = '\0';
    pq.PQclear(result);
    return *statement->name;
}

static bool start(struct postgres_statement *statement, GError **error)
{
    PGconn *server = session_of(statement)->server;
    int count = statement->common.parameter_count;
    if (statement->common.kept && !prepare_on_server(statement, error))
        return false;
    if (statement->common.kept)
        statement->result = pq.PQexecPrepared(server, statement->name, count, statement->values,
                                              statement->lengths, statement->formats, BINARY);
    else if (pq.PQsendQueryParams(server, statement->sql, count, statement->types,
                                  statement->values, statement->lengths, statement->formats,
                                  BINARY))
        statement->streaming = pq.PQsetSingleRowMode(server);
    return statement->streaming || session_check(statement->common.store, statement->result, error);
}

static bool stream_next(struct postgres_statement *statement, GError **error)
{
    pq.PQclear(statement->result);
    statement->result = pq.PQgetResult(session_of(statement)->server);
    return session_check(statement->common.store, statement->result, error);
}

bool postgres_next(struct statement *common, GError **error)
{
    struct postgres_statement *statement = own(common);
    bool begun = statement->result != NULL;
    common->failed = (!begun && !start(statement, error)) ||
                     (statement->streaming && !stream_next(statement, error));
    statement->row = begun && !statement->streaming ? statement->row + 1 : 0;
    return !common->failed && statement->row < pq.PQntuples(statement->result);
}

const uint8_t *postgres_read_bytes(struct statement *statement, int column, size_t *length)
{
    const PGresult *result = own(statement)->result;
    int row = own(statement)->row;
    *length = (size_t)pq.PQgetlength(result, row, column);
    return *length == 0 && pq.PQgetisnull(result, row, column)
               ? NULL
               : (const uint8_t *)pq.PQgetvalue(result, row, column);
}

/* libpq ends every value with a NUL. An integer shorter than eight bytes is a constant of ours, and
 * never negative. */
void postgres_read(struct statement *statement, int column, enum storage storage, void *value)
{
    size_t length;
    const uint8_t *bytes = postgres_read_bytes(statement, column, &length);
    uint64_t bits = 0;
    for (size_t i = 0; storage != AS_TEXT && i < length; i++)
        bits = bits << 8 | bytes[i];
    if (storage == AS_TEXT)
        *(const char **)value = (const char *)bytes;
    else if (bytes)
        memcpy(value, &bits, sizeof bits);
    else if (storage == AS_REAL)
        *(double *)value = NAN;
    else
        *(int64_t *)value = UNKNOWN;
}

void postgres_reset(struct statement *common)
{
    struct postgres_statement *statement = own(common);
    PGconn *server = session_of(statement)->server;
    if (statement->streaming && pq.PQresultStatus(statement->result) == PGRES_SINGLE_TUPLE) {
        char ignored[256];
        PGcancel *request = pq.PQgetCancel(server);
        pq.PQcancel(request, ignored, sizeof ignored);
        pq.PQfreeCancel(request);
    }
    do
        pq.PQclear(statement->result);
    while ((statement->result = statement->streaming ? pq.PQgetResult(server) : NULL));
    statement->streaming = false;
}

void postgres_finalize(struct statement *common)
{
    struct postgres_statement *statement = own(common);
    postgres_reset(common);
    g_free(statement->sql);
    g_free(statement->types);
    g_free(statement->values);
    g_free(statement->lengths);
    g_free(statement->formats);
    g_free(statement->numbers);
    g_free(statement);
}
