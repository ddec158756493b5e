#include "reader/filter.h"

#include "reader/where.h"
#include "reader/where_value.h"

#include <string.h>

/* In slurm-7_3.out or job.o7 the id has its place. In any other name it must be the only number
 * that is not part of a word. */
static bool id_in_file_name(const char *path, struct job_id *id)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path,
               *extension = strrchr(name, '.');
    if (!extension)
        return false;
    if ((g_str_has_prefix(name, "slurm-") && job_id_parse(name + strlen("slurm-"), id)) ||
        ((extension[1] == 'o' || extension[1] == 'e') && job_id_parse(extension + 2, id)))
        return true;
    int candidates = 0;
    for (const char *at = name, *end; *at; at = end ? end : at + 1) {
        struct job_id found;
        end = at == name || !g_ascii_isalnum(at[-1]) ? job_id_parse(at, &found) : NULL;
        if (end && !g_ascii_isalpha(*end) && candidates++ == 0)
            *id = found;
    }
    return candidates == 1;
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
        if (id.part == UINT32_MAX - 1) /* what %A_%a gives a job that is no array */
            id = (struct job_id){id.base, NO_PART, 0};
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
    query_append_column(query, &record_fields[field]);
    g_string_append(query->conditions, " IN (NULL");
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
            query->tested[FIELD_uid] = true;
            g_string_append(query->conditions, " OR uid = ");
            query_append_integer(query, uid);
        }
    }
    g_string_append_c(query->conditions, ')');
    query->narrow = true;
}

/* Naming the accounts' users lets the index of users serve for accounts too. */
static void require_accounts(struct query *query, const char *list)
{
    require_listed(query, FIELD_account, list);
    g_string_append(
        query->conditions,
        " AND (\"user\" IS NULL OR \"user\" IN (SELECT \"user\" FROM rollup_groups WHERE 1 = 1");
    require_listed(query, FIELD_account, list);
    g_string_append(query->conditions, "))");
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
    if (!window_parse(options, &window, error))
        return false;
    query_require_window(query, window.start, window.end);
    return filter_apply_without_window(options, query, error);
}

bool filter_apply_without_window(const struct options *options, struct query *query, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(struct job_id));
    if (!filter_ids(options, ids, error))
        return false;
    if (ids->len > 0)
        query_require_ids(query, (struct job_id *)ids->data, ids->len);
    if (options->users)
        require_users(query, options->users);
    if (options->accounts)
        require_accounts(query, options->accounts);
    require_listed(query, FIELD_partition, options->partitions);
    require_listed(query, FIELD_qos, options->qos);
    require_listed(query, FIELD_name, options->names);
    filter_by_cluster(options, query);
    return (!options->states || require_states(query, options->states, error)) &&
           (!options->where || where_parse(options->where, query, error));
}
