#include "common/store/postgres/dialect.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* With "C", text sorts by its bytes, as in SQLite. */
static const char *const SPELLINGS[][2] = {
    {" INTEGER", " bigint"}, {" REAL", " double precision"}, {" TEXT", " text COLLATE \"C\""},
    {" BLOB", " bytea"},     {" WITHOUT ROWID", ""},         {" OR FAIL", ""},
    {"instr(", "strpos("},
};

static const char *respell(GString *out, const char *at)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++) {
        if (strncmp(at, SPELLINGS[i][0], strlen(SPELLINGS[i][0])) == 0) {
            g_string_append(out, SPELLINGS[i][1]);
            return at + strlen(SPELLINGS[i][0]);
        }
    }
    g_string_append_c(out, *at);
    return at + 1;
}

char *dialect_translate(const char *sql, int *parameter_count)
{
    GString *out = g_string_new(NULL);
    int highest = 0;
    while (*sql) {
        if (*sql != '?') {
            sql = respell(out, sql);
            continue;
        }
        char *end = (char *)++sql;
        int number = g_ascii_isdigit(*sql) ? (int)g_ascii_strtoll(sql, &end, 10) : highest + 1;
        g_string_append_printf(out, "$%d", number);
        highest = MAX(highest, number);
        sql = end;
    }
    if (parameter_count)
        *parameter_count = highest;
    return g_string_free(out, false);
}
