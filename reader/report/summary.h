/* Runs added up by keys. */
#pragma once

#include "common/store/query.h"
#include "common/totals.h"
#include "reader/window.h"

/* clang-format off */
#define FIELD_KEYS(X) X(cluster) X(partition) X(qos) X(account) X(user) X(name) X(state) X(gpu_type)
#define PERIOD_KEYS(X) X(day) X(week) X(month) /* in the order of enum period */

enum key {
#define X(name) KEY_##name,
    FIELD_KEYS(X) PERIOD_KEYS(X)
#undef X
    KEY_COUNT
};
/* clang-format on */

/* Null is for the total row. */
#define NO_VALUE_LABEL "(none)"

/* Keeps a report within 256 MiB. */
#define MOST_GROUPS 150000

struct group {
    const char *labels[KEY_COUNT]; /* NULL for a key that is not in use */
    struct totals totals;
    struct totals *previous; /* NULL unless it had runs in the period before */
    struct details *details; /* NULL unless asked for */
};

struct summary {
    bool by[KEY_COUNT];
    GPtrArray *groups;
    struct group total;
    bool compared;

    GHashTable *by_name;
    GStringChunk *texts;
    GString *name;
};

struct summary *summary_create(const bool by[KEY_COUNT]);
void summary_destroy(struct summary *summary);

/* The query has no window of its own. */
bool summary_add(struct summary *summary, struct store *store, const struct query *query,
                 struct window window, GError **error);
bool summary_add_previous(struct summary *summary, struct store *store, const struct query *query,
                          struct window window, GError **error);

/* A copy of the query with the window, that reads only what the keys need. */
struct query *summary_query(const struct summary *summary, const struct query *query,
                            struct window window);

struct group *summary_group_of(struct summary *summary, const struct record *record,
                               GError **error);

bool summary_has_period(const bool by[KEY_COUNT]);
