/* One run of a job with its steps: what every source yields, and the formulas read. */
#pragma once

#include "common/record.h"
#include "common/site.h"
#include "common/state.h"

#define MIB (INT64_C(1) << 20)

enum step_kind { STEP_SRUN, STEP_SCRIPT /* batch or interactive */, STEP_EXTERN };

struct step {
    enum step_kind kind;
    int64_t number; /* tells it from the run's other steps, where a source can repeat one */
    int64_t start_time, end_time;
    int64_t tasks, nodes;
    const char *node_list;
    bool usage_lost;           /* it should have reported usage, and has not */
    double cpu_seconds;        /* the largest of Slurm's figures for it */
    int64_t memory_total;      /* sum of its tasks' peaks */
    int64_t memory_average;    /* of one task */
    int64_t memory_largest;    /* of one task */
    int64_t gpu_memory;        /* over its GPUs */
    int64_t gpu_percent_total; /* sum of its GPUs' peaks */
};

struct run {
    /* The source fills in identity, outcome, request, allocation and energy, and in cpu_seconds
     * the job row's own total. */
    struct record job;
    int64_t eligible_time;
    bool never_started;       /* the source says outright that there is no start time */
    bool follows_earlier_run; /* of the same job, as far as the source shows */
    bool follows_resize;      /* an earlier part of the same job ended as RESIZING */
    bool unsettled;           /* accounting may yet add to it */
    const char *task_mask;    /* from slurmdbd, the tasks in an array's range: "0x3E" is 1-5 */
    GArray *steps;            /* of struct step */
    GStringChunk *texts;
};

struct run *run_create(void);
void run_destroy(struct run *run);

/* Empties the run for its next use. */
void run_clear(struct run *run);

/* The step's figures start unknown. The pointer lasts until the next step is added. */
struct step *run_add_step(struct run *run, enum step_kind kind);

/* A copy that lasts as long as the run, with U+FFFD for invalid UTF-8; NULL for no text. */
const char *run_keep_text(struct run *run, const char *text);

/* Sets the id as sacct prints it, from the job's numeric ids. */
void run_set_id(struct run *run, int64_t het_offset);

/* Takes Slurm's spellings of "no nodes" as unknown. */
void run_set_node_list(struct run *run, const char *node_list);
