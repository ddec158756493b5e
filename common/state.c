#include "common/state.h"

#include <glib.h>
#include <string.h>

static const struct state {
    const char *name, *abbreviation;
    bool final;
} states[] = {
    {"COMPLETED", "CD", true},    {"CANCELLED", "CA", true},      {"FAILED", "F", true},
    {"TIMEOUT", "TO", true},      {"OUT_OF_MEMORY", "OOM", true}, {"NODE_FAIL", "NF", true},
    {"PREEMPTED", "PR", true},    {"BOOT_FAIL", "BF", true},      {"DEADLINE", "DL", true},
    {"REQUEUED", "RQ", true},     {"RESIZING", "RS", true},       {"PENDING", "PD", false},
    {"RUNNING", "R", false},      {"SUSPENDED", "S", false},      {"COMPLETING", "CG", false},
    {"CONFIGURING", "CF", false}, {"REVOKED", "RV", false},       {"REQUEUE_HOLD", "RH", false},
    {"REQUEUE_FED", "RF", false}, {"RESV_DEL_HOLD", "RD", false}, {"SPECIAL_EXIT", "SE", false},
    {"SIGNALING", "SI", false},   {"STAGE_OUT", "SO", false},     {"STOPPED", "ST", false},
    {"EXPEDITING", "EX", false},
};

static bool is(const char *word, const char *text, size_t length)
{
    return strncasecmp(word, text, length) == 0 && !word[length];
}

const char *state_named(const char *text, size_t length)
{
    for (const struct state *state = states; state < states + G_N_ELEMENTS(states); state++)
        if (is(state->name, text, length) || is(state->abbreviation, text, length))
            return state->name;
    return NULL;
}

bool state_is_final(const char *name)
{
    for (const struct state *state = states; state < states + G_N_ELEMENTS(states); state++)
        if (g_strcmp0(state->name, name) == 0)
            return state->final;
    return false;
}
