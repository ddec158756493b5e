/* Aligned columns for people, in bounded memory. */
#pragma once

#include "common/record.h"

struct table;

/* The columns must outlast the table. */
struct table *table_create(const struct field *const *columns, size_t count, bool header);
void table_add(struct table *table, const void *row);

/* Prints what is left, and frees the table. */
void table_finish(struct table *table);
