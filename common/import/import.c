#include "common/import/import.h"

#include "common/formulas.h"

#include <string.h>

#define WHITE_SPACE " \t\r\n"

/* Far above what Slurm allows; two must fit in an entry of PostgreSQL's indexes. */
#define LONGEST_INDEXED 1000

static enum origin origin_of(const struct run *run)
{
    bool has_total = false;
    for (guint i = 0; i < run->steps->len && !has_total; i++)
        has_total = known(g_array_index(run->steps, struct step, i).memory_total);
    return ORIGIN_ROUGH_FILE + known(run->job.cpus) + has_total;
}

bool import_record(struct import *import, const struct record *record, enum origin origin,
                   int64_t line, GError **error)
{
    static const enum field_id indexed[] = {FIELD_cluster, FIELD_user, FIELD_account,
                                            FIELD_gpu_type};
    for (size_t i = 0; i < G_N_ELEMENTS(indexed); i++) {
        const struct field *field = &record_fields[indexed[i]];
        if (FIELD_TEXT(record, field) && strlen(FIELD_TEXT(record, field)) > LONGEST_INDEXED) {
            import_refuse_row(import, line, "its %s is longer than the limit of %d bytes",
                              field->name, LONGEST_INDEXED);
            return true;
        }
    }
    return import->take(import->context, record, origin, error);
}

bool import_run(struct import *import, struct run *run, const struct site *site, int64_t line,
                GError **error)
{
    if (!run->job.cluster)
        run->job.cluster = import->cluster;
    run->job.threads_per_core = import->threads_per_core;
    struct record record = record_from_run(run, site);
    return import_record(import, &record, origin_of(run), line, error);
}

void import_refuse_row(struct import *import, int64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    import->bad_rows++;
    import->complain(import->context, line, reason);
}

static bool is_sacct_json(const char *object)
{
    static const char *const first_keys[] = {"\"meta\"", "\"jobs\"", "\"errors\"", "\"warnings\""};
    const char *key = object + 1 + strspn(object + 1, WHITE_SPACE);
    for (size_t i = 0; i < G_N_ELEMENTS(first_keys); i++)
        if (g_str_has_prefix(key, first_keys[i]))
            return true;
    return false;
}

/* What files that are often mistaken for these begin with. */
static const char *other_format(const char *start)
{
    static const char *const formats[][2] = {
        {"\xff\xfe", "UTF-16 text: save it as UTF-8, or convert it with iconv -f UTF-16 -t UTF-8"},
        {"\xfe\xff", "UTF-16 text: save it as UTF-8, or convert it with iconv -f UTF-16 -t UTF-8"},
        {"PK\x03\x04", "a workbook or zip archive: save it as CSV, or unpack it"},
        {"\xfd"
         "7zXZ",
         "compressed with xz: pipe it through xzcat"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd: pipe it through zstdcat"},
        {"BZh9", "compressed with bzip2: pipe it through bzcat"},
        {"SQLite format 3",
         "a database: give its directory as --store, and use list --json to export it"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_str_has_prefix(start, formats[i][0]))
            return formats[i][1];
    return NULL;
}

bool import_file(struct import *import, struct input *input, GError **error)
{
    const char *start = input_peek(input);
    if (other_format(start))
        return fail(error, "this is %s", other_format(start));
    start += strspn(start, WHITE_SPACE);
    if (*start != '{')
        import_sacct_text(import, input, error);
    else
        (is_sacct_json(start) ? import_sacct_json : import_log)(import, input, error);
    /* A failure to read explains whatever seemed wrong with the content. */
    if (input_failure(input)) {
        g_clear_error(error);
        fail(error, "%s", input_failure(input));
    }
    return !*error;
}
