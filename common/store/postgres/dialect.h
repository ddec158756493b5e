/* The store's SQL, as PostgreSQL spells it. */
#pragma once

/* Free with g_free. The SQL has no literal text that could be taken for a word or a parameter. */
char *dialect_translate(const char *sql, int *parameter_count);
