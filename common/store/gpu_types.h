/* What the store's runs have shown of each type of GPU. */
#pragma once

#include "common/store/store.h"

struct gpu_type {
    bool has_shown_use;  /* a type that Slurm cannot measure always reads 0 */
    int64_t most_memory; /* that a run has used of one GPU: the least that it can have */
};

GHashTable *store_gpu_types(struct store *store, GError **error);

/* `types` may be NULL, for no store, and `name` for GPUs of no type. */
struct gpu_type gpu_type_named(GHashTable *types, const char *name);

/* For a run with GPUs that is being stored. */
bool store_note_gpus(struct store *store, const struct record *record, GError **error);
