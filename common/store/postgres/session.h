/* A connection to the server, and its errors. */
#pragma once

#include "common/store/database.h"
#include "common/store/postgres/libpq.h"

struct session {
    PGconn *server;
    int prepared; /* statements so far, to name them by */
};

/* Whether the result is a success. It may be NULL. */
bool session_check(struct store *store, const PGresult *result, GError **error);

/* libpq's messages run over several lines. Free with g_free. */
char *session_one_line(const char *message);
