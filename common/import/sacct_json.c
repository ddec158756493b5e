/* sacct --json: takes the document a job at a time, since it can be gigabytes long. */
#include "common/import/import.h"
#include "common/import/json_job.h"
#include "common/import/resizes.h"
#include "common/slurm_compat.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_JOB (256 << 20)

struct reader {
    struct import *import;
    struct input *input;
    struct site site;
    struct run *run;
    GHashTable *resizes;
    GString *value;
    int next; /* the first byte that is not yet dealt with */
};

static int skip_blanks(struct reader *reader)
{
    while (reader->next != EOF && g_ascii_isspace(reader->next))
        reader->next = input_byte(reader->input);
    return reader->next;
}

static bool skip(struct reader *reader, char wanted)
{
    if (skip_blanks(reader) != wanted)
        return false;
    reader->next = input_byte(reader->input);
    return true;
}

static bool malformed(const struct reader *reader, GError **error)
{
    return fail(error, "line %" PRId64 ": the JSON is %s", input_line_number(reader->input),
                reader->next == EOF ? "cut short" : "malformed");
}

/* Copies the text of one value, without its indentation, for json-c to parse. */
static bool copy_value(struct reader *reader, GError **error)
{
    bool in_string = false, escaped = false;
    g_string_truncate(reader->value, 0);
    for (int depth = 0, byte; (byte = reader->next) != EOF;
         reader->next = input_byte(reader->input)) {
        if (!in_string && depth == 0 && strchr(",:]}", byte))
            return reader->value->len > 0 || malformed(reader, error);
        if (reader->value->len > LONGEST_JOB)
            return fail(error, "line %" PRId64 ": a job is longer than the limit of %d MiB",
                        input_line_number(reader->input), LONGEST_JOB >> 20);
        if (in_string || !g_ascii_isspace(byte))
            g_string_append_c(reader->value, (char)byte);
        if (!in_string)
            depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
        in_string ^= byte == '"' && !escaped;
        escaped = in_string && byte == '\\' && !escaped;
    }
    return malformed(reader, error);
}

static bool read_job(struct reader *reader, GError **error)
{
    skip_blanks(reader);
    int64_t line = input_line_number(reader->input);
    if (!copy_value(reader, error))
        return false;
    json_object *job = json_tokener_parse(reader->value->str);
    struct run *run = reader->run;
    run_clear(run);
    const char *fault = job ? json_job_to_run(job, &reader->site, run) : "it is not valid JSON";
    json_object_put(job);
    if (fault) {
        import_refuse_row(reader->import, line, "%s", fault);
        return true;
    }
    if (!state_is_final(run->job.state) || !known(run->job.end_time)) {
        reader->import->unfinished_jobs++;
        return true;
    }
    run->follows_resize = resizes_precede(reader->resizes, &run->job);
    resizes_note(reader->resizes, &run->job);
    return import_run(reader->import, run, &reader->site, line, error);
}

static bool read_jobs(struct reader *reader, GError **error)
{
    if (!skip(reader, '['))
        return malformed(reader, error);
    if (skip(reader, ']'))
        return true;
    do {
        if (!read_job(reader, error))
            return false;
    } while (skip(reader, ','));
    return skip(reader, ']') || malformed(reader, error);
}

/* The release, where it comes ahead of the jobs, says how they were measured. */
static void read_meta(struct reader *reader)
{
    json_object *meta = json_tokener_parse(reader->value->str);
    const char *release = json_text(meta, "Slurm.release");
    if (!release)
        release = json_text(meta, "slurm.release");
    g_auto(GStrv) parts = g_strsplit(release ? release : "", ".", 3);
    if (g_strv_length(parts) == 3) {
        int64_t version = 0;
        for (int i = 0; i < 3; i++)
            version = version << 8 | (g_ascii_strtoll(parts[i], NULL, 10) & 0xff);
        reader->site.reports_last_gpu_only = SLURM_REPORTS_LAST_GPU_ONLY(version);
    }
    json_object_put(meta);
}

static bool read_member(struct reader *reader, GError **error)
{
    if (!copy_value(reader, error) || !(skip(reader, ':') || malformed(reader, error)))
        return false;
    if (strcmp(reader->value->str, "\"jobs\"") == 0)
        return read_jobs(reader, error);
    bool is_meta = strcmp(reader->value->str, "\"meta\"") == 0;
    if (!copy_value(reader, error))
        return false;
    if (is_meta)
        read_meta(reader);
    return true;
}

bool import_sacct_json(struct import *import, struct input *input, GError **error)
{
    struct reader reader = {
        import,           input, import->site, run_create(), resizes_create(), g_string_new(NULL),
        input_byte(input)};
    /* Several documents may follow each other. */
    while (!*error && skip(&reader, '{')) {
        while (read_member(&reader, error) && skip(&reader, ','))
            continue;
        if (!*error && !skip(&reader, '}'))
            malformed(&reader, error);
    }
    if (!*error && reader.next != EOF)
        malformed(&reader, error);
    g_string_free(reader.value, true);
    g_hash_table_unref(reader.resizes);
    run_destroy(reader.run);
    return !*error;
}
