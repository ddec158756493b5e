/* For slurmd's log. Slurm shows errors in a step to the job's owner, so these are information. */
#pragma once

#include <slurm/spank.h>

#define say(format, ...) slurm_info("spank_jobeff: " format, ##__VA_ARGS__)
