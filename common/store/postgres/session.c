#include "common/store/postgres/session.h"

#include <string.h>

#define INSUFFICIENT_PRIVILEGE "42501"

char *session_one_line(const char *message)
{
    return g_strndup(message, strcspn(message, "\n"));
}

bool session_check(struct store *store, const PGresult *result, GError **error)
{
    const struct session *session = store->connection;
    ExecStatusType status = pq.PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_SINGLE_TUPLE)
        return true;
    const char *primary = pq.PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    g_autofree char *message =
        session_one_line(primary ? primary : pq.PQerrorMessage(session->server));
    bool denied =
        g_strcmp0(pq.PQresultErrorField(result, PG_DIAG_SQLSTATE), INSUFFICIENT_PRIVILEGE) == 0;
    return fail(error, "%s: %s%s", store->name, message,
                denied ? " (the manual's postgres.md has the roles' rights)" : "");
}
