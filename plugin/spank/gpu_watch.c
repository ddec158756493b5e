#include "plugin/spank/gpu_watch.h"

#include "plugin/spank/nvml.h"
#include "plugin/spank/worker.h"

#include <math.h>

#define STOP_LIMIT_MS 100

/* NVML's utilisation is of up to the last second, so an earlier sample may show the job before. */
#define LOOK_BACK_SECONDS 1

/* A mean that lacks more than this share of the job, beyond one interval, is not given. */
#define MOST_UNSAMPLED 0.1

static struct watch {
    const char *library;
    const struct job_cgroup *cgroup;
    const struct schedule *schedule;
    struct worker worker;
    bool running;

    pthread_mutex_t lock; /* over the rest, and never held across a call to NVML */
    gpu_set held;
    struct gpu_use gpus[MOST_GPUS]; /* by index */
    struct history {
        double last, busy_seconds, seconds; /* the last two over the time that it answered */
    } histories[MOST_GPUS];
    struct timeline timeline;
    double sampled_until;
} watch = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void account(int index, struct span span, double utilization)
{
    watch.histories[index].busy_seconds += utilization * span_seconds(span);
    watch.histories[index].seconds += span_seconds(span);
    timeline_spread(&watch.timeline, span, utilization * span_seconds(span));
}

static void take(int index, struct span span, struct gpu_reading reading)
{
    struct gpu_use *gpu = &watch.gpus[index];
    double last = watch.histories[index].last;
    if (reading.shared || gpu->gap == GAP_SHARED) {
        *gpu = gpu_unknown(gpu->index, GAP_SHARED);
        return;
    }
    gpu->gpu_utilization_peak = fmax(gpu->gpu_utilization_peak, reading.utilization);
    gpu->gpu_memory_peak_bytes = fmax(gpu->gpu_memory_peak_bytes, reading.used_bytes);
    gpu->gpu_memory_bytes = fmax(gpu->gpu_memory_bytes, reading.total_bytes);
    gpu->gap = isnan(gpu->gpu_utilization_peak) ? GAP_UNSUPPORTED : GAP_NONE;
    if (!isnan(reading.utilization))
        account(index, span, isnan(last) ? reading.utilization : (last + reading.utilization) / 2);
    watch.histories[index].last = reading.utilization;
}

static void sample(struct nvml *nvml, gpu_set gpus, void *const *devices)
{
    struct gpu_reading readings[MOST_GPUS] = {0};
    EACH_GPU (index, gpus)
        if (devices[index])
            readings[index] = nvml_read(nvml, devices[index], watch.cgroup);
    pthread_mutex_lock(&watch.lock);
    struct span span = {watch.sampled_until, schedule_now(watch.schedule)};
    watch.sampled_until = span.to;
    /* One sample does not speak for a long silence before it. */
    span.from = fmax(span.from, span.to - 2 * watch.schedule->interval);
    EACH_GPU (index, gpus)
        if (devices[index])
            take(index, span, readings[index]);
    pthread_mutex_unlock(&watch.lock);
}

/* Returns the GPUs that it has now looked for. */
static gpu_set find_devices(struct nvml *nvml, gpu_set sought, void **devices)
{
    pthread_mutex_lock(&watch.lock);
    gpu_set held = watch.held;
    pthread_mutex_unlock(&watch.lock);
    if (held == sought)
        return held;
    enum gpu_gap gap = nvml ? nvml_find(nvml, held, devices) : GAP_NO_NVML;
    pthread_mutex_lock(&watch.lock);
    EACH_GPU (index, held)
        if (!devices[index])
            watch.gpus[index] = gpu_unknown(index, gap);
    pthread_mutex_unlock(&watch.lock);
    return held;
}

static void *run(__attribute__((unused)) void *unused)
{
    const struct schedule *schedule = watch.schedule;
    void *devices[MOST_GPUS] = {NULL};
    struct nvml *nvml = nvml_open(watch.library);
    gpu_set gpus = find_devices(nvml, 0, devices);
    double due = schedule->start + LOOK_BACK_SECONDS;
    while (!schedule_wait(schedule, due, watch.worker.stop, -1)) {
        gpus = find_devices(nvml, gpus, devices);
        sample(nvml, gpus, devices);
        due = schedule_next(schedule, schedule_now(schedule));
    }
    nvml_close(nvml);
    return NULL;
}

void gpu_watch_prepare(const char *library, const struct job_cgroup *cgroup,
                       const struct schedule *schedule)
{
    watch.library = library;
    watch.cgroup = cgroup;
    watch.schedule = schedule;
    watch.timeline = timeline_begin(schedule->start, schedule->interval);
    watch.sampled_until = schedule->start;
}

void gpu_watch_add(gpu_set gpus)
{
    pthread_mutex_lock(&watch.lock);
    EACH_GPU (index, gpus & ~watch.held) {
        watch.histories[index].last = NAN;
        watch.gpus[index] = gpu_unknown(index, GAP_UNSAMPLED);
    }
    watch.held |= gpus;
    pthread_mutex_unlock(&watch.lock);
    if (gpus && !watch.running)
        watch.running = worker_start(&watch.worker, run, NULL);
}

static struct gpu_use conclude(int index, struct span life)
{
    struct gpu_use gpu = watch.gpus[index];
    const struct history *history = &watch.histories[index];
    if (gpu.gap)
        return gpu;
    if (history->seconds <= 0 ||
        history->seconds + watch.schedule->interval < (1 - MOST_UNSAMPLED) * span_seconds(life))
        return gpu_unknown(gpu.index, GAP_UNSAMPLED);
    if (!isnan(history->last) && watch.sampled_until < life.to)
        account(index, (struct span){watch.sampled_until, life.to}, history->last);
    gpu.gpu_utilization_mean = fmin(1, history->busy_seconds / history->seconds);
    return gpu;
}

void gpu_watch_finish(struct summary *summary)
{
    if (!watch.held)
        return;
    pthread_mutex_lock(&watch.lock);
    EACH_GPU (index, watch.held)
        summary->use.gpus[summary->use.gpu_count++] = conclude(index, summary->life);
    summary->timelines[SERIES_GPU] = watch.timeline;
    double latest = fmax(summary->life.to, watch.sampled_until);
    pthread_mutex_unlock(&watch.lock);
    for (int i = 0; i < SERIES_COUNT; i++)
        timeline_reach(&summary->timelines[i], latest);
    if (watch.running)
        worker_finish(&watch.worker, STOP_LIMIT_MS);
}
