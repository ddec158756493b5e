/* How rollups are keyed. A row holds the totals of one group of runs in one bucket of end times.
 * Buckets are in UTC and come in nested widths, so any window is a few buckets of each width and
 * two short edges. All of this is stored. */
#pragma once

#include "common/record.h"

#define HOUR INT64_C(3600)

enum { LEVEL_COUNT = 5, UNDATED_LEVEL = LEVEL_COUNT /* one bucket, for runs with no end time */ };

static const int64_t BUCKET_SECONDS[LEVEL_COUNT] = {HOUR, 6 * HOUR, 48 * HOUR, 384 * HOUR,
                                                    3072 * HOUR};

/* Each cube groups by some fields. The one with users has many groups, and so no hourly buckets. */
enum { CUBE_COUNT = 2, FIELDS_PER_CUBE = 5 };

static const struct cube {
    int finest_level;
    enum field_id fields[FIELDS_PER_CUBE];
} CUBES[CUBE_COUNT] = {
    {0, {FIELD_cluster, FIELD_partition, FIELD_gpu_type, FIELD_qos, FIELD_state}},
    {1, {FIELD_cluster, FIELD_partition, FIELD_gpu_type, FIELD_user, FIELD_account}},
};

#define GROUP_BITS 30
#define BUCKET_BITS 28

static inline int64_t rollup_key(int cube, int level, int64_t bucket, int64_t group)
{
    return ((((int64_t)cube << 3 | level) << BUCKET_BITS) + bucket) << GROUP_BITS | group;
}

static inline int64_t rollup_group(int64_t key)
{
    return key & ((INT64_C(1) << GROUP_BITS) - 1);
}
