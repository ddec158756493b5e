/* The command line: every option of every subcommand, declared once. */
#pragma once

#include "common/error.h"

enum option_group { FOR_ALL = 1, FOR_JSON = 2, FOR_WINDOW = 4, FOR_STATUS = 8 };

/* clang-format off */
#define OPTIONS(X) \
    X(store, "store", 0, "STORE", FOR_ALL, "the store directory; else $JOBEFF_STORE, else the configured one") \
    X(start, "starttime", 'S', "TIME", FOR_WINDOW, "runs that ended at or after this: 2026-03-01, today, now-7days") \
    X(end, "endtime", 'E', "TIME", FOR_WINDOW, "runs that ended before this") \
    X(verify, "verify", 0, NULL, FOR_STATUS, "compare with slurmdbd, by default over the last day") \
    X(json, "json", 0, NULL, FOR_JSON, "print one JSON object a line") \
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
