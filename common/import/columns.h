/* sacct's columns, and one row of them. */
#pragma once

#include "common/job_id.h"
#include "common/tres.h"

#define NOT_A_STEP (-1)
#define STEP_ZERO (1 << 16) /* named steps come before it */

/* A time that sacct says there is none of, as against a column that is missing or empty. */
#define NO_TIME (-1)

struct row_id {
    bool present;
    struct job_id job;
    int64_t step; /* a number that differs for each step of the job */
    enum step_kind step_kind;
};

struct memory_request {
    int64_t bytes;
    const char *kind; /* "cpu" or "node" if the bytes are for each; NULL for the whole job */
};

/* Texts point into the line. */
struct row {
    struct row_id id, raw_id;
    const char *cluster, *name, *user, *group, *account, *partition, *qos, *state, *node_list;
    int64_t uid, exit_status[2];
    int64_t submit, eligible, start, end;
    int64_t elapsed, suspended, waited, time_limit;
    int64_t requested_cpus, requested_nodes, cpus, nodes, tasks;
    struct memory_request requested_memory;
    double total_cpu, user_cpu, system_cpu;
    int64_t largest_rss, average_rss, energy, exact_energy;
    struct tres request, allocation, usage_total, usage_largest, usage_average;
};

struct column {
    const char *name;
    bool (*read)(const char *text, void *member); /* NULL for one that jobeff ignores */
    size_t offset;
    size_t repeated_size; /* of a value that is costly, and that a job's rows mostly repeat */
    bool free_text;       /* users write it, so it may hold delimiters and newlines */
    bool is_usage;
    bool never_empty; /* so a "||" in the free text before it is not this column */
};

/* By name, in any case. One that jobeff has never heard of is ignored too; then this is NULL. */
const struct column *column_named(const char *name);

/* How sacct prints the column's values, for a message; NULL if no example would help. */
const char *column_example(const struct column *column);

void row_clear(struct row *row);

/* False if the text cannot be a value of the column. An empty text leaves the row as it is. */
static inline bool column_read(const struct column *column, const char *text, struct row *row)
{
    return !*text || !column || !column->read ||
           column->read(text, G_STRUCT_MEMBER_P(row, column->offset));
}

/* Starts zeroed. */
struct last_value {
    const struct column *column;
    char text[128];
    union {
        int64_t time;
        struct tres resources;
    } value;
};

/* As column_read, for a column with a repeated_size: takes the value from `last` when the text is
 * the same. */
bool column_read_again(const struct column *column, const char *text, struct last_value *last,
                       struct row *row);
