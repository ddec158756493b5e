/* The command line: every option of every subcommand, declared once. */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* clang-format off */
enum option_group {
    FOR_ALL = 1 << 0, FOR_JSON = 1 << 1, FOR_WINDOW = 1 << 2, FOR_FILTERS = 1 << 3, FOR_CLUSTERS = 1 << 4,
    FOR_ROWS = 1 << 5, FOR_FILES = 1 << 6, FOR_IMPORT = 1 << 7, FOR_STATUS = 1 << 8,
    FOR_REPORT = 1 << 9, FOR_PROMETHEUS = 1 << 10, FOR_PRUNE = 1 << 11,
};

/* An argument that ends in ",..." is a list, and giving it again adds to the list. */
#define OPTIONS(X) \
    X(store, "store", 0, "STORE", FOR_ALL, "a store directory or postgresql:// URL; to query, also a log or sacct file, or -") \
    X(start, "starttime", 'S', "TIME", FOR_WINDOW, "runs that ended at or after this: 2026-03-01, today, now-7days") \
    X(end, "endtime", 'E', "TIME", FOR_WINDOW, "runs that ended before this") \
    X(users, "user", 'u', "USER,...", FOR_FILTERS, "these users, by name or uid") \
    X(all_users, "allusers", 'a', NULL, FOR_FILTERS, "every user, as is the default") \
    X(accounts, "accounts", 'A', "ACCOUNT,...", FOR_FILTERS, "these accounts") \
    X(partitions, "partition", 'r', "NAME,...", FOR_FILTERS, "these partitions") \
    X(qos, "qos", 'q', "QOS,...", FOR_FILTERS, "these qualities of service") \
    X(states, "state", 's', "STATE,...", FOR_FILTERS, "these states, such as FAILED or OOM") \
    X(jobs, "jobs", 'j', "ID,...", FOR_FILTERS, "these jobs or arrays") \
    X(clusters, "clusters", 'M', "CLUSTER,...", FOR_CLUSTERS, "these clusters") \
    X(names, "name", 0, "NAME,...", FOR_FILTERS, "these job names") \
    X(where, "where", 0, "CONDITION", FOR_FILTERS, "such as 'cpu_efficiency<20% and gpus>0'") \
    X(by, "by", 0, "KEY,...", FOR_REPORT, "user, account, partition, qos, cluster, state, name, gpu_type, day, week, month") \
    X(compare, "compare", 0, NULL, FOR_REPORT, "set the period against the one before; needs -S") \
    X(worst, "worst", 0, NULL, FOR_REPORT, "add each row's most wasteful jobs") \
    X(percentiles, "percentiles", 0, NULL, FOR_REPORT, "show medians and 95th percentiles") \
    X(peaks, "peaks", 0, NULL, FOR_REPORT, "show asked against held, and the most held at once") \
    X(total, "total", 0, NULL, FOR_REPORT, "add a total row, as a table with a header has") \
    X(html, "html", 0, NULL, FOR_REPORT, "print a self-contained web page") \
    X(prometheus, "prometheus", 0, NULL, FOR_PROMETHEUS, "print metrics for node_exporter's textfile collector") \
    X(format, "format", 'o', "FIELD,...", FOR_ROWS, "these columns; +FIELD adds to the usual ones, and all gives all") \
    X(help_format, "helpformat", 'e', NULL, FOR_ROWS, "list the fields") \
    X(sort, "sort", 0, "FIELD,...", FOR_ROWS, "sort by these, except in advise; -FIELD puts the largest first") \
    X(limit, "limit", 0, "N", FOR_ROWS, "print only the first N rows, or in advise N job names") \
    X(no_header, "noheader", 'n', NULL, FOR_ROWS, "leave the header out") \
    X(parsable, "parsable2", 'P', NULL, FOR_ROWS, "put | between values, with no padding") \
    X(csv, "csv", 0, NULL, FOR_ROWS, "print CSV, with plain numbers") \
    X(json, "json", 0, NULL, FOR_JSON, "print one JSON object a line") \
    X(slurmdbd, "slurmdbd", 0, NULL, FOR_IMPORT, "import from accounting; needs -S") \
    X(columns, "columns", 0, "COLUMN,...", FOR_FILES, "the columns of a sacct file that has no header") \
    X(cluster, "cluster", 0, "NAME", FOR_FILES, "the cluster of a file that does not name one") \
    X(threads_per_core, "threads-per-core", 0, "N", FOR_FILES, "CPUs per core on the nodes of a sacct file") \
    X(gatherer, "gatherer", 0, "KIND", FOR_FILES, "what measured a sacct file's jobs: cgroup, linux or none") \
    X(verify, "verify", 0, NULL, FOR_STATUS, "compare with slurmdbd, by default over the last day") \
    X(before, "before", 0, "TIME", FOR_PRUNE, "delete the runs that ended before this: 2024-01-01, now-730days") \
    X(help, "help", 'h', NULL, FOR_ALL, "print this help")
/* clang-format on */

struct options {
/* NULL if not given; a flag that was given is "". */
#define X(member, name, letter, argument, group, help) const char *member;
    OPTIONS(X)
#undef X
    char **operands;
    int operand_count;
};

/* Accepts the options of these groups. */
bool options_parse(struct options *options, unsigned groups, int argc, char **argv, GError **error);

void options_print_help(unsigned groups);

/* Reads an option's whole number, or leaves *value alone if the option was not given. */
bool options_number(const char *name, const char *text, int64_t least, int64_t most, int64_t *value,
                    GError **error);
