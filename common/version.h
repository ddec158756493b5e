#pragma once

#include <slurm/slurm_version.h>
#include <stdio.h>
#include <stdlib.h>

static inline int version_print(const char *program)
{
    printf("%s " VERSION " (built for Slurm %d.%02d.%d)\n", program,
           SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER), SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER),
           SLURM_VERSION_MICRO(SLURM_VERSION_NUMBER));
    return EXIT_SUCCESS;
}
