#include "reader/filter.h"

#include "reader/where.h"
#include "reader/where_value.h"

#include <string.h>

/* The id is the last number, or pair of numbers, ahead of the extension: slurm-7_3.out, job.o7. */
static bool id_in_file_name(const char *path, struct job_id *id)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (!strchr(name, '.'))
        return false;
    const char *end = name + strlen(name);
    while (end > name && !g_ascii_isdigit(end[-1]))
        end--;
    const char *start = end;
    for (int underscores = 0; start > name; start--)
        if (!g_ascii_isdigit(start[-1]) &&
            (start[-1] != '_' || start == name + 1 || !g_ascii_isdigit(start[-2]) || underscores++))
            break;
    /* slurm-7_4294967294.out is what %A_%a gives a job that is no array. */
    if (job_id_parse(start, id) == end && id->part == UINT32_MAX - 1)
        *id = (struct job_id){id->base, NO_PART, 0};
    return job_id_parse(start, &(struct job_id){0}) == end;
}

static bool read_id(const char *text, struct job_id *id, GError **error)
{
    const char *rest = job_id_parse(text, id);
    if (rest && strchr(text, '['))
        return fail_as(error, ERROR_USAGE, "'%s' is a range: give the array's id, or single tasks",
                       text);
    /* A step's id stands for its job, as does 7.out. */
    return (rest && (!*rest || *rest == '.')) || id_in_file_name(text, id) ||
           fail_as(error, ERROR_USAGE,
                   "'%s' is not a job id such as 7, 7_3 or 7+1, or a file name such as slurm-7.out",
                   text);
}

bool filter_read_ids(const char *list, GArray *ids, GError **error)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (char **item = items; *item; item++) {
        struct job_id id;
        if (!read_id(*item, &id, error))
            return false;
        g_array_append_val(ids, id);
    }
    return (*items && ids->len <= MOST_IDS) ||
           fail_as(error, ERROR_USAGE, "give from 1 to %d job ids", MOST_IDS);
}

bool filter_ids(const struct options *options, GArray *ids, GError **error)
{
    for (int i = 0; i < options->operand_count; i++)
        if (!filter_read_ids(options->operands[i], ids, error))
            return false;
    return !options->jobs || filter_read_ids(options->jobs, ids, error);
}

static void require_any(struct query *query, enum field_id field, char **values)
{
    g_string_append_printf(query->conditions, "\"%s\" IN (NULL", record_fields[field].name);
    for (; *values; values++) {
        g_string_append_c(query->conditions, ',');
        query_append_text(query, *values);
    }
    g_string_append_c(query->conditions, ')');
}

static void require_listed(struct query *query, enum field_id field, const char *list)
{
    if (!list)
        return;
    g_auto(GStrv) values = g_strsplit(list, ",", -1);
    g_string_append(query->conditions, " AND ");
    require_any(query, field, values);
}

static void require_users(struct query *query, const char *list)
{
    g_auto(GStrv) users = g_strsplit(list, ",", -1);
    g_string_append(query->conditions, " AND (");
    require_any(query, FIELD_user, users);
    for (char **user = users; *user; user++) {
        int64_t uid;
        if (g_ascii_string_to_signed(*user, 10, 0, UINT32_MAX, &uid, NULL)) {
            g_string_append(query->conditions, " OR uid = ");
            query_append_integer(query, uid);
        }
    }
    g_string_append_c(query->conditions, ')');
    query->narrow = true;
}

static bool require_states(struct query *query, const char *list, GError **error)
{
    g_auto(GStrv) states = g_strsplit(list, ",", -1);
    for (char **state = states; *state; state++) {
        const char *name = where_state(*state, error);
        if (!name)
            return false;
        g_free(*state);
        *state = g_strdup(name);
    }
    g_string_append(query->conditions, " AND ");
    require_any(query, FIELD_state, states);
    return true;
}

void filter_by_cluster(const struct options *options, struct query *query)
{
    if (g_strcmp0(options->clusters, "all") != 0)
        require_listed(query, FIELD_cluster, options->clusters);
}

bool filter_apply(const struct options *options, struct query *query, GError **error)
{
    struct window window;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(struct job_id));
    if (!window_parse(options, &window, error) || !filter_ids(options, ids, error))
        return false;
    query_require_window(query, window.start, window.end);
    if (ids->len > 0)
        query_require_ids(query, (struct job_id *)ids->data, ids->len);
    if (options->users)
        require_users(query, options->users);
    require_listed(query, FIELD_account, options->accounts);
    require_listed(query, FIELD_partition, options->partitions);
    require_listed(query, FIELD_qos, options->qos);
    require_listed(query, FIELD_name, options->names);
    filter_by_cluster(options, query);
    return (!options->states || require_states(query, options->states, error)) &&
           (!options->where || where_parse(options->where, query, error));
}
