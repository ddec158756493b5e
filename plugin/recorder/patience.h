/* The clock that deadlines for usage run on. It stands still during an outage. */
#pragma once

#include <stdint.h>

struct patience {
    int64_t seconds;
    int64_t next_check;
};

/* Call when slurmdbd has just answered and some job is still waiting. */
void patience_advance(struct patience *patience);
