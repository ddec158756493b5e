#include "plugin/spank/ledger.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ledger_entry {
    char step[LONGEST_STEP_NAME];
    double seconds;
    bool gone;
};

static struct ledger_entry *entry_of(struct ledger *ledger, const char *step)
{
    for (size_t i = 0; i < ledger->count; i++)
        if (strcmp(ledger->entries[i].step, step) == 0)
            return &ledger->entries[i];
    if (ledger->count == ledger->capacity) {
        size_t capacity = 2 * ledger->capacity + 8;
        struct ledger_entry *entries = reallocarray(ledger->entries, capacity, sizeof *entries);
        if (!entries)
            return NULL;
        ledger->entries = entries;
        ledger->capacity = capacity;
    }
    struct ledger_entry *entry = &ledger->entries[ledger->count++];
    *entry = (struct ledger_entry){0};
    snprintf(entry->step, sizeof entry->step, "%s", step);
    return entry;
}

static struct ledger_entry *note(struct ledger *ledger, const char *step, double seconds)
{
    struct ledger_entry *entry = entry_of(ledger, step);
    if (entry)
        entry->seconds = fmax(entry->seconds, seconds);
    ledger->has_gap |= !entry;
    ledger->has_counter |= !isnan(seconds);
    return entry;
}

void ledger_enter(struct ledger *ledger, const char *step, double seconds)
{
    note(ledger, step, seconds);
    ledger->has_gap |= isnan(seconds);
}

void ledger_survey(struct ledger *ledger, const struct job_cgroup *cgroup)
{
    DIR *listing = cgroup_list(cgroup, "cpuacct");
    bool listed = listing || errno == ENOENT;
    for (size_t i = 0; i < ledger->count; i++)
        ledger->entries[i].gone = listed;
    if (!listing)
        return;
    for (const char *step; (step = cgroup_next_step(listing));) {
        struct ledger_entry *entry =
            note(ledger, step, cgroup_step_cpu_seconds(cgroup, dirfd(listing), step));
        if (entry)
            entry->gone = false;
    }
    closedir(listing);
}

void ledger_start_from_here(struct ledger *ledger)
{
    ledger->retired -= ledger_total(ledger);
}

void ledger_tidy(struct ledger *ledger)
{
    size_t kept = 0;
    for (size_t i = 0; i < ledger->count; i++) {
        if (ledger->entries[i].gone)
            ledger->retired += ledger->entries[i].seconds;
        else
            ledger->entries[kept++] = ledger->entries[i];
    }
    ledger->count = ledger->count_when_tidied = kept;
}

bool ledger_is_crowded(const struct ledger *ledger)
{
    return ledger->count > 2 * ledger->count_when_tidied + 64;
}

double ledger_total(const struct ledger *ledger)
{
    double total = ledger->retired;
    for (size_t i = 0; i < ledger->count; i++)
        total += ledger->entries[i].seconds;
    return ledger->has_gap ? NAN : fmax(0, total);
}

void ledger_clear(struct ledger *ledger)
{
    free(ledger->entries);
    *ledger = (struct ledger){0};
}
