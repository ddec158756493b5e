/* What a report's command line asks for. */
#pragma once

#include "reader/output.h"
#include "reader/report/row.h"

struct plan {
    enum format format;
    bool by[KEY_COUNT];
    GPtrArray *keys;    /* of const struct field *, as they were given */
    GPtrArray *columns; /* likewise; the keys come first */
    GArray *sort;       /* of struct sort_key */
    int64_t limit;
    unsigned needs;
    struct query *query; /* without the window */
    struct window window;
};

/* Clear the plan even after a failure. */
bool plan_make(struct plan *plan, const struct options *options, GError **error);
void plan_clear(struct plan *plan);

/* The plan's report with these keys, sorted. NULL on a failure. */
struct summary *plan_run(const struct plan *plan, struct store *store, const bool by[KEY_COUNT],
                         GError **error);
