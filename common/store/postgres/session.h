/* Talking to the server. Writes are held back and sent together, to save a round trip for each. */
#pragma once

#include "common/store/database.h"
#include "common/store/postgres/libpq.h"

struct session {
    PGconn *server;
    GString *held; /* statements that have not been sent */
    int prepared;  /* how many statements have been */
};

/* Whether the result is a success. It may be NULL. */
bool session_check(struct store *store, const PGresult *result, GError **error);

bool session_send_held(struct store *store, GError **error);

/* libpq's messages run over several lines. Free with g_free. */
char *session_one_line(const char *message);
