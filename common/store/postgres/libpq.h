/* libpq, loaded on first use: with TLS, Kerberos and LDAP behind it, linking it would double the
 * time of every `jobeff show`. */
#pragma once

#include "common/error.h"

#include <libpq-fe.h>

/* clang-format off */
#define LIBPQ_CALLS(X) \
    X(PQconninfoParse) X(PQconninfoFree) X(PQconnectdbParams) X(PQstatus) X(PQfinish) X(PQdb) \
    X(PQhost) X(PQconnectionNeedsPassword) \
    X(PQparameterStatus) X(PQsetNoticeProcessor) X(PQerrorMessage) X(PQtransactionStatus) \
    X(PQexec) X(PQprepare) X(PQexecPrepared) X(PQsendQueryParams) X(PQsetSingleRowMode) \
    X(PQgetResult) X(PQgetCancel) X(PQcancel) X(PQfreeCancel) X(PQresultStatus) \
    X(PQresultErrorField) X(PQclear) X(PQntuples) X(PQgetvalue) X(PQgetlength) X(PQgetisnull)
/* clang-format on */

extern struct libpq {
#define X(name) __typeof__(name) *name;
    LIBPQ_CALLS(X)
#undef X
} pq;

bool libpq_load(GError **error);
