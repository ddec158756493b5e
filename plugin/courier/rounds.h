/* The resident courier: sends what ending steps could not, and clears what crashes leave behind. */
#pragma once

#include "plugin/courier/delivery.h"

/* Returns when standard input ends. Reports to syslog. */
void rounds_make(const struct destination *destination, const char *spool);
