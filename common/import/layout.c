#include "common/import/layout.h"

#include <string.h>

#define ADVISED_COMMAND \
    "sacct -aDP --noconvert -S START -o " \
    "JobID,JobIDRaw,Cluster,User,Account,Partition,QOS,State,ExitCode,Submit," \
    "Eligible,Start,End,Elapsed,Timelimit,ReqTRES,AllocTRES,NodeList,NTasks,TotalCPU," \
    "TRESUsageInTot,TRESUsageInMax,JobName"

#define BLANKS_AND_QUOTES " \"'"

/* Returns whether one of the names is a job id, without which nothing can be done. */
static bool take_names(struct layout *layout, char **names)
{
    bool has_id = false;
    for (; *names && layout->count < MOST_COLUMNS; names++) {
        char *name = *names + strspn(*names, BLANKS_AND_QUOTES);
        name[strcspn(name, BLANKS_AND_QUOTES "%")] = '\0';
        const struct column *column = column_named(name);
        layout->columns[layout->count++] = column;
        layout->has_usage |= column && column->is_usage;
        has_id |= column && g_str_has_prefix(column->name, "JobID");
    }
    return has_id && !*names;
}

static bool is_spreadsheet_delimiter(const char *delimiter)
{
    return !delimiter[1] && strchr(",;\t", *delimiter);
}

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

/* What stands between the id's column and a neighbour. */
static char *delimiter_beside(const char *line, const char *id)
{
    const char *from = id, *to;
    while (is_name_character(*from))
        from++;
    for (to = from; *to && !is_name_character(*to);)
        to++;
    if (!*to && id > line + strspn(line, BLANKS_AND_QUOTES))
        for (from = to = id; from > line && !is_name_character(from[-1]);)
            from--;
    from += strspn(from, BLANKS_AND_QUOTES);
    while (to > from && strchr(BLANKS_AND_QUOTES, to[-1]))
        to--;
    /* An empty column beside it repeats the delimiter. */
    bool repeated = to > from + 1 && from[0] == from[1] && strchr(",;\t", *from);
    return g_strndup(from, repeated ? 1 : (size_t)MAX(to - from, 0));
}

static bool is_fixed_width_header(const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    int columns = 0;
    for (char **word = words; *word; word++)
        columns += column_named(*word) != NULL;
    return columns >= 2;
}

bool layout_from_header(struct layout *layout, const char *line, GError **error)
{
    const char *id = strcasestr(line, "JobID");
    if (!id)
        return false;
    g_autofree char *delimiter = delimiter_beside(line, id);
    if (!*delimiter && is_fixed_width_header(line))
        return fail(
            error,
            "this is sacct's fixed-width output, which cuts values short; use: " ADVISED_COMMAND);
    struct layout found = {0};
    if (!*delimiter ||
        g_strlcpy(found.delimiter, delimiter, sizeof found.delimiter) >= sizeof found.delimiter)
        return false;
    g_auto(GStrv) names = g_strsplit(line, delimiter, MOST_COLUMNS + 1);
    if (!take_names(&found, names))
        return false;
    /* sacct -p ends each line with a delimiter. */
    for (; !*g_strstrip(names[found.count - 1]); found.count--)
        found.trailing_delimiter = true;
    found.quoting = is_spreadsheet_delimiter(delimiter) || strchr(line, '"');
    size_t known_columns = 0;
    for (size_t i = 0; i < found.count; i++)
        known_columns += found.columns[i] != NULL;
    if (known_columns >= 2)
        *layout = found;
    return known_columns >= 2;
}

bool layout_from_names(struct layout *layout, const char *names, GError **error)
{
    *layout = (struct layout){0};
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    return take_names(layout, list) ||
           fail_as(error, ERROR_USAGE, "--columns needs JobID or JobIDRaw among at most %d names",
                   MOST_COLUMNS);
}

void layout_find_delimiter(struct layout *layout, const char *line)
{
    for (const char *candidate = "|\t;,^~#@!"; *candidate; candidate++) {
        size_t fields = 1;
        for (const char *at = line; (at = strchr(at, *candidate)); at++)
            fields++;
        if (fields < layout->count)
            continue;
        /* A longer delimiter goes on alike every time. */
        const char *first = strchrnul(line, *candidate);
        size_t length = 1;
        while (*first && length + 1 < sizeof layout->delimiter && g_ascii_ispunct(first[length]) &&
               !strchr("\"(", first[length]) && first[length] != *candidate)
            length++;
        g_strlcpy(layout->delimiter, *first ? first : candidate, length + 1);
        g_auto(GStrv) pieces = g_strsplit(line, layout->delimiter, -1);
        if (g_strv_length(pieces) < layout->count)
            layout->delimiter[1] = '\0';
        layout->quoting = is_spreadsheet_delimiter(layout->delimiter);
        layout->trailing_delimiter =
            fields > layout->count && g_str_has_suffix(line, layout->delimiter);
        return;
    }
}
