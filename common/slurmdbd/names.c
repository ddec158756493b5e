#include "common/slurmdbd/names.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#define KEEP_FOR (10 * G_TIME_SPAN_MINUTE)

struct names {
    GHashTable *tres, *qos, *users, *groups;
    int64_t expires;
};

static GHashTable *new_table(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

struct names *names_create(void)
{
    struct names *names = g_new(struct names, 1);
    *names = (struct names){new_table(), new_table(), new_table(), new_table(), 0};
    return names;
}

void names_destroy(struct names *names)
{
    g_hash_table_unref(names->tres);
    g_hash_table_unref(names->qos);
    g_hash_table_unref(names->users);
    g_hash_table_unref(names->groups);
    g_free(names);
}

/* Reads one "id=count" and moves past it. */
static bool next_entry(const char **list, uint32_t *id, uint64_t *count)
{
    char *end;
    if (!*list)
        return false;
    *id = (uint32_t)strtoul(*list + strspn(*list, ","), &end, 10);
    if (*end != '=')
        return false;
    *count = strtoull(end + 1, &end, 10);
    *list = end;
    return true;
}

static int has_new_name(void *element, void *context)
{
    const slurmdb_job_rec_t *job = element;
    const struct names *names = context;
    uint32_t id;
    uint64_t count;
    for (const char *list = job->tres_alloc_str; next_entry(&list, &id, &count);)
        if (!g_hash_table_contains(names->tres, GUINT_TO_POINTER(id)))
            return true;
    return job->qosid && !names_qos(names, job->qosid);
}

static bool load_tres(struct names *names, void *connection)
{
    slurm_list *list = slurmdb_tres_get(connection, &(slurmdb_tres_cond_t){.with_deleted = 1});
    if (!list)
        return false;
    for (slurmdb_tres_rec_t *tres; (tres = slurm_list_pop(list)); slurmdb_destroy_tres_rec(tres))
        g_hash_table_insert(
            names->tres, GUINT_TO_POINTER(tres->id),
            g_strjoin("/", tres->type, tres->name && *tres->name ? tres->name : NULL, NULL));
    slurm_list_destroy(list);
    return g_hash_table_size(names->tres) > 0;
}

static bool load_qos(struct names *names, void *connection)
{
    slurm_list *list =
        slurmdb_qos_get(connection, &(slurmdb_qos_cond_t){QOS_CONDITION_WITH_DELETED});
    if (!list)
        return false;
    for (slurmdb_qos_rec_t *qos; (qos = slurm_list_pop(list)); slurmdb_destroy_qos_rec(qos))
        g_hash_table_insert(names->qos, GUINT_TO_POINTER(qos->id), g_strdup(qos->name));
    slurm_list_destroy(list);
    return true;
}

bool names_cover(struct names *names, void *connection, slurm_list *jobs)
{
    bool stale = g_get_monotonic_time() >= names->expires;
    slurm_iterator *iterator = slurm_list_iterator_create(jobs);
    bool needed = stale || slurm_list_find(iterator, has_new_name, names);
    slurm_list_iterator_destroy(iterator);
    if (!needed)
        return true;
    if (!load_tres(names, connection) || !load_qos(names, connection))
        return false;
    g_hash_table_remove_all(names->users);
    g_hash_table_remove_all(names->groups);
    names->expires = g_get_monotonic_time() + KEEP_FOR;
    return true;
}

const char *names_qos(const struct names *names, uint32_t id)
{
    return g_hash_table_lookup(names->qos, GUINT_TO_POINTER(id));
}

const char *names_user(struct names *names, uint32_t uid)
{
    if (!g_hash_table_contains(names->users, GUINT_TO_POINTER(uid))) {
        const struct passwd *user = getpwuid(uid);
        g_hash_table_insert(names->users, GUINT_TO_POINTER(uid),
                            user ? g_strdup(user->pw_name) : NULL);
    }
    return g_hash_table_lookup(names->users, GUINT_TO_POINTER(uid));
}

const char *names_group(struct names *names, uint32_t gid)
{
    if (!g_hash_table_contains(names->groups, GUINT_TO_POINTER(gid))) {
        const struct group *group = getgrgid(gid);
        g_hash_table_insert(names->groups, GUINT_TO_POINTER(gid),
                            group ? g_strdup(group->gr_name) : NULL);
    }
    return g_hash_table_lookup(names->groups, GUINT_TO_POINTER(gid));
}

void names_read_tres(const struct names *names, const char *list, int64_t memory_unit,
                     struct tres *tres)
{
    uint32_t id;
    uint64_t count;
    for (tres_clear(tres); next_entry(&list, &id, &count);) {
        const char *name = g_hash_table_lookup(names->tres, GUINT_TO_POINTER(id));
        int64_t scaled;
        if (name &&
            !__builtin_mul_overflow(count, strcmp(name, "mem") == 0 ? memory_unit : 1, &scaled))
            tres_add(tres, name, scaled);
    }
}
