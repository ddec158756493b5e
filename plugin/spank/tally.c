#include "plugin/spank/tally.h"

#include <math.h>

/* A spike that could have been this far above the peak makes it uncertain. */
#define DOUBT_FACTOR 1.1
#define DOUBT_BYTES (64 * BYTES_PER_MIB)

struct tally tally_begin(struct summary *summary, struct memory_reading memory)
{
    struct point start = {summary->life.from, 0};
    return (struct tally){summary,
                          start,
                          start,
                          start,
                          memory,
                          .highest_mark = NAN,
                          .largest_process = NAN,
                          .largest_ended_process = NAN};
}

static void end_rate(struct tally *tally)
{
    struct node_use *use = &tally->summary->use;
    double seconds = tally->cpu.time - tally->rate_start.time;
    double cores = (tally->cpu.value - tally->rate_start.value) / seconds;
    if (!(cores <= use->cpu_peak_cores)) {
        use->cpu_peak_cores = cores;
        use->cpu_peak_window_seconds = seconds;
    }
    tally->rate_start = tally->cpu;
}

void tally_cpu(struct tally *tally, double time, double total_seconds)
{
    if (time <= tally->cpu.time || !(total_seconds >= tally->cpu.value))
        return;
    timeline_spread(&tally->summary->timelines[SERIES_CPU], (struct span){tally->cpu.time, time},
                    total_seconds - tally->cpu.value);
    tally->cpu = (struct point){time, total_seconds};
    if (time - tally->rate_start.time >= SHORTEST_RATE_SECONDS)
        end_rate(tally);
}

static void hold_memory(struct tally *tally, double time, double bytes)
{
    struct span span = {tally->needed.time, fmax(time, tally->needed.time)};
    double mib_seconds = bytes / BYTES_PER_MIB * span_seconds(span);
    timeline_spread(&tally->summary->timelines[SERIES_MEMORY], span, mib_seconds);
    tally->mib_seconds += mib_seconds;
    tally->needed.time = span.to;
}

void tally_memory(struct tally *tally, double time, struct memory_reading memory)
{
    /* Between steps there may be no cgroup, and then nothing is charged to the job. */
    double needed = fmax(0, memory.needed);
    hold_memory(tally, time, (tally->needed.value + needed) / 2);
    tally->needed.value = needed;
    tally_memory_peaks(tally, memory);
}

void tally_memory_peaks(struct tally *tally, struct memory_reading memory)
{
    struct node_use *use = &tally->summary->use;
    if (isnan(memory.needed))
        return;
    use->memory_peak_bytes = fmax(use->memory_peak_bytes, memory.needed);
    /* A new mark was set since the last reading, so only the cache then and now can explain it. */
    if (memory.mark != tally->last_memory.mark)
        use->memory_peak_bytes =
            fmax(use->memory_peak_bytes,
                 memory.mark - fmax(memory.reclaimable, tally->last_memory.reclaimable));
    use->swap_peak_bytes = fmax(use->swap_peak_bytes, memory.swap);
    tally->summary->memory_peak_uncertain |= memory.near_limit || isnan(memory.mark);
    /* Once what set the mark has been dropped or swapped out, a spike can stay below it unseen. */
    tally->could_have_needed =
        fmax(tally->could_have_needed, memory.mark - memory.reclaimable + memory.swapped_out);
    /* Cache that is new since the last reading may have taken the place of a spike. */
    double least_cache = fmin(memory.reclaimable, fmax(0, tally->last_memory.reclaimable));
    use->memory_ceiling_bytes =
        fmax(use->memory_ceiling_bytes, memory.mark - least_cache + memory.swapped_out);
    use->mapped_file_bytes = fmax(use->mapped_file_bytes, memory.mapped);
    tally->highest_mark = fmax(tally->highest_mark, memory.mark);
    tally->last_memory = memory;
}

void tally_census(struct tally *tally, struct census census)
{
    tally->summary->use.tasks_peak = fmax(tally->summary->use.tasks_peak, census.tasks);
    tally->largest_process = fmax(tally->largest_process, census.largest_peak);
    tally->most_mapped = fmax(tally->most_mapped, census.most_mapped);
}

void tally_step(struct tally *tally, double tasks, double largest_process)
{
    tally->summary->use.tasks_peak = fmax(tally->summary->use.tasks_peak, tasks);
    tally->largest_ended_process = fmax(tally->largest_ended_process, largest_process);
}

static void finish_cpu(struct tally *tally, double time, double seconds)
{
    struct node_use *use = &tally->summary->use;
    tally_cpu(tally, time, seconds);
    use->cpu_seconds = seconds;
    /* What came after the last rate is too short for one of its own, but no peak is below the mean.
     */
    tally->rate_start = (struct point){tally->summary->life.from, 0};
    end_rate(tally);
    if (isnan(seconds))
        use->cpu_peak_cores = use->cpu_peak_window_seconds = NAN;
}

static void finish_memory(struct tally *tally, double time)
{
    struct node_use *use = &tally->summary->use;
    hold_memory(tally, time, tally->needed.value);
    if (isnan(use->memory_peak_bytes) && use->tasks_peak != 0)
        return;
    /* A process can hold pages that are charged elsewhere, but the job never more than its mark. */
    double process =
        fmax(tally->largest_process,
             tally->largest_ended_process - fmax(tally->most_mapped, use->mapped_file_bytes));
    use->memory_peak_bytes =
        fmax(use->memory_peak_bytes, fmin(fmax(0, process), tally->highest_mark));
    if (use->memory_ceiling_bytes < use->memory_peak_bytes)
        use->memory_ceiling_bytes = use->memory_peak_bytes;
    tally->summary->memory_peak_uncertain |=
        tally->could_have_needed > DOUBT_FACTOR * use->memory_peak_bytes + DOUBT_BYTES;
    use->memory_mean_bytes =
        round(tally->mib_seconds * BYTES_PER_MIB / span_seconds(tally->summary->life));
}

void tally_finish(struct tally *tally, double time, double cpu_seconds)
{
    struct summary *summary = tally->summary;
    summary->life.to = time = fmax(time, fmax(tally->cpu.time, tally->needed.time) + 1e-3);
    finish_cpu(tally, time, cpu_seconds);
    finish_memory(tally, time);
    for (int i = 0; i < SERIES_COUNT; i++)
        timeline_reach(&summary->timelines[i], time);
}
