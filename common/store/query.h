/* Which records to read, and in what order. Every value reaches SQL as a bound parameter. */
#pragma once

#include "common/job_id.h"
#include "common/store/store.h"

struct query {
    GString *conditions; /* SQL, each one preceded by AND */
    GArray *values;
    GString *order;
    int64_t limit;
    bool narrow; /* an index finds few rows, which are then sorted */
    bool in_any_order;
    bool wanted[FIELD_COUNT];
    bool tested[FIELD_COUNT]; /* by the conditions */
};

/* Selects every field of every record, in the order of their ids. */
struct query *query_create(void);
struct query *query_copy(const struct query *query);
void query_destroy(struct query *query);

/* Appends a field's column to the conditions. */
void query_append_column(struct query *query, const struct field *field);

/* Append a parameter to the conditions. */
void query_append_integer(struct query *query, int64_t value);
void query_append_real(struct query *query, double value);
void query_append_text(struct query *query, const char *value);

/* Ahead of the order of ids. Unknown values come last. */
void query_sort_by(struct query *query, const struct field *field, bool descending);

/* Runs that ended in [start, end). Either may be UNKNOWN. */
void query_require_window(struct query *query, int64_t start, int64_t end);

/* The jobs with any of these ids. An array's or heterogeneous job's own id selects all of it. */
void query_require_ids(struct query *query, const struct job_id *ids, size_t count);

/* The record lasts for the call. To stop, return false; that is a failure only with an error. */
typedef bool (*record_visitor_f)(const struct record *record, void *context, GError **error);

bool store_scan(struct store *store, const struct query *query, record_visitor_f visit,
                void *context, GError **error);
