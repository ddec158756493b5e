#include "common/json.h"
#include "common/store/database.h"
#include "common/store/log.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static char *directory;
static struct store *store;

static void open_store(void)
{
    directory = g_dir_make_tmp(NULL, NULL);
    store = store_open(directory, STORE_WRITE, NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(store);
}

static void remove_store(void)
{
    store_close(store);
    g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
    for (const char *name; (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_remove(path);
    }
    g_rmdir(directory);
    g_free(directory);
}

static struct record job(const char *id, double cpu_seconds)
{
    struct record record;
    record_clear(&record);
    record.cluster = "lab";
    record.id = id;
    record.submit_time = 1;
    record.cpu_seconds = cpu_seconds;
    return record;
}

static enum put_outcome put(struct record record, enum origin origin, bool log)
{
    enum put_outcome outcome = PUT_OUTCOME_COUNT;
    CU_ASSERT(store_begin(store, NULL) && store_put(store, &record, origin, log, &outcome, NULL) &&
              store_commit(store, NULL));
    return outcome;
}

static GString *lines_of(const char *ids)
{
    GString *lines = g_string_new(NULL);
    for (; *ids; ids++) {
        const char id[] = {*ids, '\0'};
        struct record record = job(id, 1);
        json_append_record(lines, &record);
    }
    return lines;
}

static bool file_has_lines(const char *name, const char *ids)
{
    g_autofree char *path = g_build_filename(directory, name, NULL), *text = NULL;
    g_autoptr(GString) expected = lines_of(ids);
    return g_file_get_contents(path, &text, NULL, NULL) && strcmp(text, expected->str) == 0;
}

/* Leaves things as a crash would: job 1 logged, and only `written` bytes of jobs 2 and 3. */
static char *interrupt_append(size_t written)
{
    open_store();
    put(job("1", 1), ORIGIN_SLURMDBD, true);
    CU_ASSERT(log_catch_up(store, &(struct log_memory){0}, NULL));
    put(job("2", 1), ORIGIN_SLURMDBD, true);
    put(job("3", 1), ORIGIN_SLURMDBD, true);
    char *path = g_build_filename(directory, STORE_LOG, NULL);
    GStatBuf status;
    g_stat(path, &status);
    store_set_mark(store, "log_append_inode", (int64_t)status.st_ino, NULL);
    store_set_mark(store, "log_append_offset", status.st_size, NULL);
    store_set_mark(store, "log_append_last", INT64_MAX, NULL);
    g_autoptr(GString) lines = lines_of("23");
    FILE *log = fopen(path, "a");
    fwrite(lines->str, 1, MIN(written, lines->len), log);
    fclose(log);
    return path;
}

static size_t line_length(void)
{
    g_autoptr(GString) line = lines_of("1");
    return line->len;
}

TEST(a_crash_at_any_point_of_an_append_leaves_each_line_once)
{
    const size_t line = line_length(), cuts[] = {0, 1, line - 1, line, line + 7, 2 * line};
    for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++) {
        g_free(interrupt_append(cuts[i]));
        CU_ASSERT(log_catch_up(store, &(struct log_memory){0}, NULL));
        CU_ASSERT(file_has_lines(STORE_LOG, "123"));
        remove_store();
    }
}

TEST(a_log_rotated_after_a_crash_is_mended_under_its_new_name)
{
    g_autofree char *path = interrupt_append(line_length() + 7);
    g_autofree char *rotated = g_strconcat(path, ".1", NULL);
    g_rename(path, rotated);
    CU_ASSERT(log_catch_up(store, &(struct log_memory){0}, NULL));
    CU_ASSERT(file_has_lines(STORE_LOG ".1", "12"));
    CU_ASSERT(file_has_lines(STORE_LOG, "3"));
    remove_store();
}

TEST(a_log_truncated_after_a_crash_gets_no_repeats)
{
    g_autofree char *path = interrupt_append(SIZE_MAX);
    CU_ASSERT(truncate(path, 0) == 0);
    put(job("4", 1), ORIGIN_SLURMDBD, true);
    store_set_mark(store, "log_append_last", 2, NULL);
    CU_ASSERT(log_catch_up(store, &(struct log_memory){0}, NULL));
    CU_ASSERT(file_has_lines(STORE_LOG, "4"));
    remove_store();
}

TEST(a_richer_source_amends_the_database_but_not_the_log)
{
    open_store();
    CU_ASSERT_EQUAL(put(job("1", 1), ORIGIN_INCOMPLETE, true), PUT_ADDED);
    CU_ASSERT_EQUAL(put(job("1", 2), ORIGIN_SLURMDBD, true), PUT_AMENDED);
    CU_ASSERT_EQUAL(put(job("1", 3), ORIGIN_FILE, false), PUT_UNCHANGED);
    int64_t total;
    CU_ASSERT(database_ask(store, "SELECT sum(cpu_seconds) FROM jobs", &total, NULL));
    CU_ASSERT_EQUAL(total, 2);
    CU_ASSERT(log_catch_up(store, &(struct log_memory){0}, NULL));
    CU_ASSERT(file_has_lines(STORE_LOG, "1"));
    remove_store();
}

TEST(a_run_that_was_imported_first_is_still_logged_once)
{
    open_store();
    put(job("1", 1), ORIGIN_SLURMDBD, false);
    CU_ASSERT_EQUAL(put(job("1", 1), ORIGIN_SLURMDBD, true), PUT_UNCHANGED);
    put(job("1", 1), ORIGIN_SLURMDBD, true);
    CU_ASSERT(log_catch_up(store, &(struct log_memory){0}, NULL));
    CU_ASSERT(file_has_lines(STORE_LOG, "1"));
    remove_store();
}

TEST(an_array_task_replaces_its_placeholder)
{
    open_store();
    struct record placeholder = job("5", 1), task = job("4_1", 1);
    placeholder.job_id = task.job_id = 5;
    put(placeholder, ORIGIN_INCOMPLETE, true);
    CU_ASSERT_EQUAL(put(task, ORIGIN_SLURMDBD, true), PUT_AMENDED);
    CU_ASSERT_EQUAL(put(task, ORIGIN_SLURMDBD, true), PUT_UNCHANGED);
    remove_store();
}

TEST(lines_known_to_be_unwritten_outlive_the_logs_removal)
{
    g_autofree char *path = interrupt_append(line_length());
    g_remove(path);
    CU_ASSERT(log_catch_up(store, &(struct log_memory){true, line_length()}, NULL));
    CU_ASSERT(file_has_lines(STORE_LOG, "3"));
    remove_store();
}
