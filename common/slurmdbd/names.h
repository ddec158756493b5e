/* Names for the numbers in slurmdbd's rows, cached. */
#pragma once

#include "common/slurm_compat.h"
#include "common/tres.h"

struct names;

struct names *names_create(void);
void names_destroy(struct names *names);

/* Reloads the QOS and TRES names if they are old, or the jobs use a new one. */
bool names_cover(struct names *names, void *connection, slurm_list *jobs);

/* NULL if there is no such name. */
const char *names_qos(const struct names *names, uint32_t id);
const char *names_user(struct names *names, uint32_t uid);
const char *names_group(struct names *names, uint32_t gid);

/* Reads "id=count,...". Memory is in MiB in a request or allocation, and in bytes in usage. */
void names_read_tres(const struct names *names, const char *list, int64_t memory_unit,
                     struct tres *tres);
