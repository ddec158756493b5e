/* Settings in slurm.conf that spoil the figures. */
#pragma once

#include "reader/health.h"

/* Adds nothing if slurm.conf cannot be read. */
void slurm_settings_examine(struct health *health);
