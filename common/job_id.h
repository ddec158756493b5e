/* Job ids as sacct prints them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NO_PART (-1)
#define RANGE_PART INT32_MAX /* sorts after every task */

struct job_id {
    int64_t base;   /* the job's, array's or heterogeneous job's number */
    int64_t part;   /* the task or offset */
    char separator; /* '_', '+', or 0 with NO_PART */
};

/* Reads 7, 7_3, 7+1, 7_* or 7_[1-9%2]. Returns what follows, or NULL if there is no id. */
const char *job_id_parse(const char *text, struct job_id *id);
