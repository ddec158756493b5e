/* The efficiency record, and the one table of its fields. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RECORD_SCHEMA 1

#define HOUR INT64_C(3600)
#define DAY (24 * HOUR)
#define QUARTER_HOUR (HOUR / 4)

/* Later than any time that a record may have. */
#define END_OF_TIME (INT64_C(1) << 38)

#define USAGE_FROM_NODES "nodes"

/* Unknown is UNKNOWN in an integer, NAN in a real and NULL in a text. */
#define UNKNOWN INT64_MIN

/* clang-format off */
#define RECORD_FIELDS(X) \
    X(schema, NUMBER, "version of the record's format") \
    X(cluster, TEXT, "cluster name") \
    X(id, TEXT, "job id as sacct prints it: 7, 7_3, 7+1, or 7_* for a cancelled pending range") \
    X(job_id, NUMBER, "raw job id") \
    X(array_job_id, NUMBER, "id of the array") \
    X(array_task_id, NUMBER, "index in the array") \
    X(het_job_id, NUMBER, "id of the heterogeneous job") \
    X(name, TEXT, "job name") \
    X(user, TEXT, "user name") \
    X(uid, NUMBER, "user id") \
    X(group, TEXT, "group name") \
    X(account, TEXT, "account") \
    X(partition, TEXT, "partition") \
    X(qos, TEXT, "quality of service") \
    X(state, TEXT, "how the run ended, such as COMPLETED or CANCELLED") \
    X(exit_code, NUMBER, "exit code") \
    X(signal, NUMBER, "signal that ended it; 0 for none") \
    X(submit_time, TIME, "when it was submitted, requeued or resized") \
    X(start_time, TIME, "when it started") \
    X(end_time, TIME, "when it ended") \
    X(wait_seconds, DURATION, "time from eligible to start") \
    X(elapsed_seconds, DURATION, "time it ran, without suspended time") \
    X(time_limit_seconds, DURATION, "time limit") \
    X(requested_cpus, NUMBER, "CPUs asked for") \
    X(requested_nodes, NUMBER, "nodes asked for") \
    X(requested_memory_bytes, BYTES, "memory asked for, whole job") \
    X(memory_request_kind, TEXT, "whether memory was asked for per cpu or per node") \
    X(cpus, NUMBER, "CPUs held") \
    X(threads_per_core, NUMBER, "CPUs per physical core on its nodes") \
    X(nodes, NUMBER, "nodes held") \
    X(node_list, TEXT, "names of the nodes held") \
    X(exclusive, FLAG, "whether it held every CPU of its nodes") \
    X(memory_bytes, BYTES, "memory held, whole job") \
    X(gpus, NUMBER, "GPUs held") \
    X(gpu_type, TEXT, "type of the GPUs; several are joined by +") \
    X(cpu_seconds, SECONDS, "CPU time used") \
    X(ranks, NUMBER, "most tasks in a step") \
    X(memory_peak_bytes, BYTES, "peak memory, whole job") \
    X(gpu_memory_peak_bytes, BYTES, "peak GPU memory, over all its GPUs") \
    X(gpu_utilization_peak, RATIO, "mean over its GPUs of each one's busiest moment") \
    X(energy_joules, NUMBER, "energy used") \
    X(cpu_efficiency, RATIO, "CPU time / (elapsed x CPUs), as seff") \
    X(core_efficiency, RATIO, "CPU time / (elapsed x physical cores), at most 1") \
    X(idle_core_seconds, SECONDS, "core time held and not used") \
    X(memory_efficiency, RATIO, "peak memory / memory held") \
    X(time_efficiency, RATIO, "elapsed / time limit") \
    X(cpu_peak_cores, REAL, "from nodes: most cores busy at once") \
    X(cpu_peak_efficiency, RATIO, "from nodes: peak cores / CPUs held") \
    X(cpu_peak_window_seconds, SECONDS, "from nodes: length of the window that set the peak") \
    X(memory_mean_bytes, BYTES, "from nodes: mean memory over time") \
    X(memory_node_peak_bytes, BYTES, "from nodes: peak memory of the fullest node") \
    X(swap_peak_bytes, BYTES, "from nodes: peak swap") \
    X(tasks_peak, NUMBER, "from nodes: most processes and threads at once") \
    X(gpu_memory_bytes, BYTES, "from nodes: memory of the GPUs held") \
    X(gpu_utilization_mean, RATIO, "from nodes: mean utilisation over its GPUs and time") \
    X(per_node, JSON, "from nodes: figures of each node") \
    X(usage_source, TEXT, "where the usage figures came from") \
    X(notes, NOTES, "why a figure is unknown or doubtful")

/* A note's position is its bit in stored records: add new ones at the end. */
#define RECORD_NOTES(X) \
    X(NEVER_STARTED, never_started, "It never started, so it has no efficiencies.") \
    X(INCOMPLETE, incomplete, "The usage of at least one step never reached accounting.") \
    X(RESIZED, resized, "The job was resized, and Slurm does not split usage between its parts.") \
    X(SHORT, short, "It ran for under a minute, so Slurm may have missed its memory peak.") \
    X(CPU_MAY_BE_LOW, cpu_may_be_low, "It was killed, and Slurm may have lost the CPU time of child processes.") \
    X(NODES_UNMEASURED, nodes_unmeasured, "Steps ran on only some of its nodes: the others were idle or used outside Slurm.") \
    X(CPU_OVER_ALLOCATION, cpu_over_allocation, "It used more CPU time than it held: it was not confined, or accounting is wrong.") \
    X(MEMORY_ESTIMATED, memory_estimated, "The memory peak is an estimate, summed over concurrent steps or multiplied from one task.") \
    X(MEMORY_MAY_INCLUDE_CACHE, memory_may_include_cache, "This Slurm counts cached files as memory, so the job may need less.") \
    X(GPU_UNMEASURED, gpu_unmeasured, "It held GPUs, but their utilisation is not available.") \
    X(MEMORY_PEAK_UNCERTAIN, memory_peak_uncertain, "A short memory peak may have been missed: the kernel's high-water mark was at the limit, set by pages since dropped or swapped out, or missing.") \
    X(NODES_MISSING, nodes_missing, "Not every node sent what it measured, so the figures are from accounting.") \
    X(CONCURRENT_STEPS, concurrent_steps, "Steps ran in the same second, so it may have had more tasks than any one of them.")

enum field_kind {
    KIND_NUMBER, KIND_TIME, KIND_DURATION, KIND_BYTES, KIND_FLAG, KIND_NOTES, /* integers */
    KIND_SECONDS, KIND_RATIO, KIND_REAL, /* reals */
    KIND_TEXT, KIND_JSON, /* texts */
};
/* clang-format on */

enum storage { AS_INTEGER, AS_REAL, AS_TEXT };

#define C_TYPE_NUMBER int64_t
#define C_TYPE_TIME int64_t
#define C_TYPE_DURATION int64_t
#define C_TYPE_BYTES int64_t
#define C_TYPE_FLAG int64_t
#define C_TYPE_NOTES int64_t
#define C_TYPE_SECONDS double
#define C_TYPE_RATIO double
#define C_TYPE_REAL double
#define C_TYPE_TEXT const char *
#define C_TYPE_JSON const char *

/* Texts are valid UTF-8, and belong to whatever produced the record. */
struct record {
#define X(name, kind, help) C_TYPE_##kind name;
    RECORD_FIELDS(X)
#undef X
};

enum field_id {
#define X(name, kind, help) FIELD_##name,
    RECORD_FIELDS(X)
#undef X
        FIELD_COUNT
};

struct field {
    const char *name;
    enum field_kind kind;
    size_t offset;
    const char *help;
};

enum note_bit {
#define X(symbol, code, meaning) NOTE_BIT_##symbol,
    RECORD_NOTES(X)
#undef X
        NOTE_COUNT
};

enum {
#define X(symbol, code, meaning) NOTE_##symbol = 1 << NOTE_BIT_##symbol,
    RECORD_NOTES(X)
#undef X
};

struct note {
    const char *code;
    const char *meaning;
};

extern const struct field record_fields[FIELD_COUNT];
extern const struct note record_notes[NOTE_COUNT];

/* The note's bit number; -1 if there is no such note. */
int note_named(const char *code);

/* Makes every field unknown, and the notes empty. */
void record_clear(struct record *record);

/* Points the record's texts at copies in `texts`. */
void record_keep_texts(struct record *record, GStringChunk *texts);

/* Adds a text to a key of several, between bytes that valid UTF-8 never has. */
void append_key_part(GString *key, const char *text);

/* Copies one field. */
void record_copy_field(struct record *to, const struct record *from, const struct field *field);

static inline bool known(int64_t value)
{
    return value != UNKNOWN;
}

static inline int64_t known_or(int64_t value, int64_t fallback)
{
    return known(value) ? value : fallback;
}

static inline double as_real(int64_t value)
{
    return known(value) ? (double)value : NAN;
}

static inline int64_t as_integer(double value)
{
    return fabs(value) < 1e18 ? llround(value) : UNKNOWN;
}

static inline int64_t positive_or(int64_t value, int64_t fallback)
{
    return value > 0 ? value : fallback;
}

static inline bool has_state(const struct record *record, const char *state)
{
    return g_strcmp0(record->state, state) == 0;
}

static inline bool may_run_again(const struct record *run)
{
    return has_state(run, "REQUEUED") || has_state(run, "PREEMPTED") ||
           has_state(run, "NODE_FAIL") || has_state(run, "RESIZING");
}

static inline bool is_from_nodes(const struct record *record)
{
    return g_strcmp0(record->usage_source, USAGE_FROM_NODES) == 0;
}

/* Pending tasks of an array, cancelled together. */
static inline bool is_array_range(const struct record *record)
{
    return known(record->array_job_id) && !known(record->array_task_id);
}

static inline enum storage field_storage(const struct field *field)
{
    if (field->kind >= KIND_TEXT)
        return AS_TEXT;
    return field->kind >= KIND_SECONDS ? AS_REAL : AS_INTEGER;
}

#define FIELD_INTEGER(record, field) G_STRUCT_MEMBER(int64_t, record, (field)->offset)
#define FIELD_REAL(record, field) G_STRUCT_MEMBER(double, record, (field)->offset)
#define FIELD_TEXT(record, field) G_STRUCT_MEMBER(const char *, record, (field)->offset)

static inline bool field_is_known(const void *record, const struct field *field)
{
    switch (field_storage(field)) {
    case AS_INTEGER:
        return known(FIELD_INTEGER(record, field));
    case AS_REAL:
        return !isnan(FIELD_REAL(record, field));
    default:
        return FIELD_TEXT(record, field) != NULL;
    }
}

/* Of any field but a text. */
static inline double field_as_real(const void *record, const struct field *field)
{
    return field_storage(field) == AS_REAL ? FIELD_REAL(record, field)
                                           : as_real(FIELD_INTEGER(record, field));
}
