#include "reader/field_set.h"

#include "reader/suggestion.h"

#include <stdio.h>
#include <string.h>

const struct field_set record_field_set = {record_fields, FIELD_COUNT};

/* sacct's names, where they differ by more than case and underscores. */
static const char *const sacct_names[][2] = {
    {"JobID", "id"},
    {"JobIDRaw", "job_id"},
    {"JobName", "name"},
    {"Submit", "submit_time"},
    {"Start", "start_time"},
    {"End", "end_time"},
    {"AllocCPUS", "cpus"},
    {"NCPUS", "cpus"},
    {"NNodes", "nodes"},
    {"AllocNodes", "nodes"},
    {"ReqCPUS", "requested_cpus"},
    {"ReqNodes", "requested_nodes"},
    {"ReqMem", "requested_memory_bytes"},
    {"TotalCPU", "cpu_seconds"},
    {"NTasks", "ranks"},
};

char *field_heading(const struct field *field)
{
    static const char *const shorter[][2] = {
        {"_EFFICIENCY", "_EFF"}, {"_SECONDS", ""}, {"_BYTES", ""},       {"MEMORY", "MEM"},
        {"UTILIZATION", "UTIL"}, {"_HOURS", "_H"}, {"PREVIOUS", "PREV"}, {"REQUESTED", "REQ"}};
    GString *text = g_string_ascii_up(g_string_new(field->name));
    for (size_t i = 0; i < G_N_ELEMENTS(shorter); i++)
        g_string_replace(text, shorter[i][0],
                         i == 1 && field->kind == KIND_SECONDS ? "_TIME" : shorter[i][1], 1);
    return g_string_free(text, false);
}

static bool spelt_alike(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "_");
        b += strspn(b, "_");
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return !*a && !*b;
    }
}

static const struct field *named_exactly(const struct field_set *set, const char *name)
{
    for (size_t i = 0; i < set->count; i++)
        if (strcmp(name, set->fields[i].name) == 0)
            return &set->fields[i];
    return NULL;
}

const struct field *field_set_find(const struct field_set *set, const char *name, GError **error)
{
    const struct field *found = named_exactly(set, name);
    for (size_t i = 0; !found && i < G_N_ELEMENTS(sacct_names); i++)
        if (g_ascii_strcasecmp(name, sacct_names[i][0]) == 0)
            found = named_exactly(set, sacct_names[i][1]);
    struct suggestion nearest = suggestion_begin(name);
    for (const struct field *field = set->fields; !found && field < set->fields + set->count;
         field++) {
        g_autofree char *heading = field_heading(field);
        if (spelt_alike(name, field->name) || spelt_alike(name, heading))
            found = field;
        suggestion_offer(&nearest, field->name);
    }
    if (!found)
        fail_as(error, ERROR_USAGE, "unknown field '%s'%s", name,
                nearest.best ? suggestion_text(&nearest, "").text : "; -e lists them");
    return found;
}

bool field_set_select(const struct field_set *set, const char *names, const char *usual,
                      GPtrArray *columns, GError **error)
{
    if (*names == '+' && !field_set_select(set, usual, "", columns, error))
        return false;
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    for (char **item = list; *item; item++) {
        *strchrnul(*item, '%') = '\0'; /* sacct's width: nothing is cut short here */
        const char *name = g_strstrip(*item) + (**item == '+');
        bool all = g_ascii_strcasecmp(name, "all") == 0;
        const struct field *first = all ? set->fields : field_set_find(set, name, error);
        if (!first)
            return false;
        for (const struct field *field = first; field < first + (all ? set->count : 1); field++)
            if (!g_ptr_array_find(columns, field, NULL))
                g_ptr_array_add(columns, (void *)field);
    }
    return true;
}

bool field_set_read_sort(const struct field_set *set, const char *names, GArray *keys,
                         GError **error)
{
    g_auto(GStrv) list = g_strsplit(names, ",", -1);
    for (char **item = list; *item; item++) {
        const char *name = g_strstrip(*item);
        struct sort_key key = {field_set_find(set, name + (*name == '-' || *name == '+'), error),
                               *name == '-'};
        if (!key.field)
            return false;
        g_array_append_val(keys, key);
    }
    return true;
}

void field_set_print(const struct field_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        printf("%-28s %s\n", set->fields[i].name, set->fields[i].help);
}
