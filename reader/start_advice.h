/* What to do about a recorder that is not running. */
#pragma once

/* By this machine's slurm.conf, and who owns what. */
const char *start_advice(const char *store);
