/* How rollups are keyed. A row holds the totals of one group of runs in one bucket of end times.
 * Buckets are in UTC and come in nested widths, so any window is a few buckets of each width and
 * two short edges. All of this is stored. */
#pragma once

#include "common/record.h"

enum { LEVEL_COUNT = 5, UNDATED_LEVEL = LEVEL_COUNT /* one bucket, for runs with no end time */ };

/* Each cube groups by some fields. Those with owners have many groups, and so no hourly buckets.
 * The last two are sums over OWNER_CUBE, with fewer groups and shorter edges, which makes their
 * reports quicker; format 1 lacks them. */
enum { STATE_CUBE, OWNER_CUBE, ACCOUNT_CUBE, USER_CUBE, CUBE_COUNT };
enum { FIRST_SUMMED_CUBE = ACCOUNT_CUBE, MOST_CUBE_FIELDS = 5 };

static const struct cube {
    int finest_level, field_count;
    enum field_id fields[MOST_CUBE_FIELDS];
} CUBES[CUBE_COUNT] = {
    {0, 5, {FIELD_cluster, FIELD_partition, FIELD_gpu_type, FIELD_qos, FIELD_state}},
    {1, 5, {FIELD_cluster, FIELD_partition, FIELD_gpu_type, FIELD_user, FIELD_account}},
    {1, 3, {FIELD_cluster, FIELD_gpu_type, FIELD_account}},
    {1, 3, {FIELD_cluster, FIELD_gpu_type, FIELD_user}},
};

static inline int64_t bucket_seconds(int cube, int level)
{
    static const int64_t widths[LEVEL_COUNT] = {HOUR, 6 * HOUR, 48 * HOUR, 384 * HOUR, 3072 * HOUR};
    return level == 1 && cube >= FIRST_SUMMED_CUBE ? 3 * HOUR : widths[level];
}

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
