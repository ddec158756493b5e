#include "common/import/columns.h"

#include "common/import/values.h"

#include <string.h>

/* Some sacct releases let the flag for "per CPU" leak into the number of MiB. */
#define LEAKED_PER_CPU_FLAG (MIB << 31)

static bool is_one_of(const char *text, const char *const *words)
{
    while (*words && !g_ascii_isdigit(*text) && g_ascii_strcasecmp(text, *words) != 0)
        words++;
    return *words && !g_ascii_isdigit(*text);
}

static bool is_absent(const char *text)
{
    return is_one_of(text, (const char *const[]){"Unknown", "None", "INVALID", "UNLIMITED",
                                                 "Partition_Limit", "N/A", NULL});
}

static bool as_text(const char *text, void *member)
{
    *(const char **)member = text;
    return true;
}

static bool read_step(const char *text, struct row_id *id)
{
    static const struct {
        const char *name;
        enum step_kind kind;
    } named[] = {{"batch", STEP_SCRIPT},
                 {"extern", STEP_EXTERN},
                 {"interactive", STEP_SCRIPT},
                 {"TBD", STEP_SRUN}};
    for (int i = 0; i < (int)G_N_ELEMENTS(named) && !g_ascii_isdigit(*text); i++) {
        if (g_ascii_strcasecmp(text, named[i].name) == 0) {
            id->step = i; /* in the order that sacct prints them */
            id->step_kind = named[i].kind;
            return true;
        }
    }
    struct job_id step; /* 3, or 3+1 for part of a heterogeneous step */
    text = job_id_parse(text, &step);
    id->step = (step.base + 1) * STEP_ZERO + step.part + 1;
    return text && !*text && step.separator != '_';
}

static bool as_id(const char *text, void *member)
{
    struct row_id *id = member;
    *id = (struct row_id){.present = true, .step = NOT_A_STEP, .step_kind = STEP_SRUN};
    text = job_id_parse(text, &id->job);
    return text && (!*text || (*text == '.' && read_step(text + 1, id)));
}

static bool as_state(const char *text, void *member)
{
    return (*(const char **)member = read_state(text)) != NULL;
}

static bool as_count(const char *text, void *member)
{
    return read_count(text, member) || is_absent(text);
}

static bool as_exit_status(const char *text, void *member)
{
    int64_t *status = member;
    char *end;
    if (strcmp(text, "0:0") == 0) {
        status[0] = status[1] = 0;
        return true;
    }
    status[0] = g_ascii_strtoll(text, &end, 10);
    if (!g_ascii_isdigit(*text) || *end != ':' || !g_ascii_isdigit(end[1]))
        return false;
    status[1] = g_ascii_strtoll(end + 1, &end, 10);
    return !*end || strcmp(end, ":00") == 0; /* a spreadsheet takes it for a time of day */
}

static bool as_time(const char *text, void *member)
{
    int64_t *time = member;
    *time = UNKNOWN;
    bool understood = read_time(text, time) || is_absent(text);
    *time = known_or(*time, NO_TIME);
    return understood;
}

static bool as_cpu_time(const char *text, void *member)
{
    return read_duration(text, member) || is_absent(text);
}

static bool as_duration(const char *text, void *member)
{
    double seconds;
    if (!read_duration(text, &seconds))
        return is_absent(text);
    *(int64_t *)member = llround(seconds);
    return true;
}

static bool as_minutes(const char *text, void *member)
{
    int64_t minutes = UNKNOWN;
    bool understood = as_count(text, &minutes);
    if (known(minutes) && minutes < INT32_MAX)
        *(int64_t *)member = minutes * 60;
    return understood;
}

static bool as_size(const char *text, void *member)
{
    const char *end = read_size(text, 1, member);
    return end && (!*end || strcmp(end, "?") == 0);
}

static bool as_energy(const char *text, void *member)
{
    return read_energy(text, member) || is_absent(text);
}

static bool as_memory_request(const char *text, void *member)
{
    struct memory_request *request = member;
    const char *end = read_size(text, MIB, &request->bytes);
    if (!end || (*end && (!strchr("cn?", *end) || end[1])))
        return false;
    request->kind = *end == 'c' ? "cpu" : *end == 'n' ? "node" : NULL;
    if (request->bytes >= LEAKED_PER_CPU_FLAG)
        *request = (struct memory_request){request->bytes - LEAKED_PER_CPU_FLAG, "cpu"};
    return true;
}

static bool as_resources(const char *text, void *member)
{
    tres_clear(member);
    return read_tres(text, false, member);
}

static bool as_usage(const char *text, void *member)
{
    tres_clear(member);
    return read_tres(text, true, member);
}

#define IN(member) offsetof(struct row, member)
#define REPEATED_IN(member) IN(member), .repeated_size = sizeof(((struct row *)0)->member)

static const struct column columns[] = {
    {"JobID", as_id, .offset = IN(id)},
    {"JobIDRaw", as_id, .offset = IN(raw_id)},
    {"Cluster", as_text, .offset = IN(cluster)},
    {"JobName", as_text, IN(name), .free_text = true},
    {"User", as_text, .offset = IN(user)},
    {"UID", as_count, .offset = IN(uid)},
    {"Group", as_text, .offset = IN(group)},
    {"Account", as_text, .offset = IN(account)},
    {"Partition", as_text, .offset = IN(partition)},
    {"QOS", as_text, .offset = IN(qos)},
    {"State", as_state, .offset = IN(state)},
    {"ExitCode", as_exit_status, .offset = IN(exit_status)},
    {"Submit", as_time, REPEATED_IN(submit), .never_empty = true},
    {"Eligible", as_time, REPEATED_IN(eligible)},
    {"Start", as_time, REPEATED_IN(start)},
    {"End", as_time, REPEATED_IN(end)},
    {"Elapsed", as_duration, .offset = IN(elapsed)},
    {"ElapsedRaw", as_count, .offset = IN(elapsed)},
    {"Suspended", as_duration, IN(suspended), .never_empty = true},
    {"Planned", as_duration, .offset = IN(waited)},
    {"Reserved", as_duration, .offset = IN(waited)},
    {"Timelimit", as_duration, .offset = IN(time_limit)},
    {"TimelimitRaw", as_minutes, .offset = IN(time_limit)},
    {"ReqCPUS", as_count, .offset = IN(requested_cpus)},
    {"ReqNodes", as_count, .offset = IN(requested_nodes)},
    {"ReqMem", as_memory_request, .offset = IN(requested_memory)},
    {"ReqTRES", as_resources, REPEATED_IN(request)},
    {"AllocCPUS", as_count, .offset = IN(cpus)},
    {"NCPUS", as_count, .offset = IN(cpus)},
    {"AllocNodes", as_count, .offset = IN(nodes)},
    {"NNodes", as_count, .offset = IN(nodes)},
    {"NodeList", as_text, .offset = IN(node_list)},
    {"AllocTRES", as_resources, REPEATED_IN(allocation)},
    {"NTasks", as_count, .offset = IN(tasks)},
    {"TotalCPU", as_cpu_time, .offset = IN(total_cpu)},
    {"UserCPU", as_cpu_time, .offset = IN(user_cpu)},
    {"SystemCPU", as_cpu_time, .offset = IN(system_cpu)},
    {"ConsumedEnergy", as_energy, .offset = IN(energy)},
    {"ConsumedEnergyRaw", as_energy, .offset = IN(exact_energy)},
    {"MaxRSS", as_size, IN(largest_rss), .is_usage = true},
    {"AveRSS", as_size, IN(average_rss), .is_usage = true},
    {"TRESUsageInTot", as_usage, IN(usage_total), .is_usage = true},
    {"TRESUsageInMax", as_usage, IN(usage_largest), .is_usage = true},
    {"TRESUsageInAve", as_usage, IN(usage_average), .is_usage = true},
    {"AdminComment", .free_text = true},
    {"Comment", .free_text = true},
    {"Constraints", .free_text = true},
    {"Container", .free_text = true},
    {"Extra", .free_text = true},
    {"Licenses", .free_text = true},
    {"StdErr", .free_text = true},
    {"StdIn", .free_text = true},
    {"StdOut", .free_text = true},
    {"SubmitLine", .free_text = true},
    {"SystemComment", .free_text = true},
    {"WCKey", .free_text = true},
    {"WorkDir", .free_text = true},
};

const struct column *column_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        if (g_ascii_strcasecmp(name, columns[i].name) == 0)
            return &columns[i];
    return NULL;
}

const char *column_example(const struct column *column)
{
    if (column->read == as_time)
        return "2026-03-01T10:00:00";
    if (column->read == as_duration || column->read == as_cpu_time)
        return "1-02:00:00";
    if (column->read == as_count || column->read == as_minutes)
        return "3600";
    return column->read == as_size || column->read == as_memory_request ? "1500M" : NULL;
}

void row_clear(struct row *row)
{
    row->id.present = row->raw_id.present = false;
    row->cluster = row->name = row->user = row->group = row->account = NULL;
    row->partition = row->qos = row->state = row->node_list = NULL;
    row->uid = row->exit_status[0] = row->exit_status[1] = UNKNOWN;
    row->submit = row->eligible = row->start = row->end = UNKNOWN;
    row->elapsed = row->suspended = row->waited = row->time_limit = UNKNOWN;
    row->requested_cpus = row->requested_nodes = row->cpus = row->nodes = row->tasks = UNKNOWN;
    row->requested_memory = (struct memory_request){UNKNOWN, NULL};
    row->total_cpu = row->user_cpu = row->system_cpu = NAN;
    row->largest_rss = row->average_rss = row->energy = row->exact_energy = UNKNOWN;
    tres_clear(&row->request);
    tres_clear(&row->allocation);
    tres_clear(&row->usage_total);
    tres_clear(&row->usage_largest);
    tres_clear(&row->usage_average);
}

bool column_read_again(const struct column *column, const char *text, struct last_value *last,
                       struct row *row)
{
    void *member = G_STRUCT_MEMBER_P(row, column->offset);
    if (last->column == column && strcmp(text, last->text) == 0) {
        memcpy(member, &last->value, column->repeated_size);
        return true;
    }
    if (!column_read(column, text, row))
        return false;
    last->column = *text && memccpy(last->text, text, '\0', sizeof last->text) ? column : NULL;
    memcpy(&last->value, member, column->repeated_size);
    return true;
}
