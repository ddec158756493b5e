/* One run in words: seff's lines, then what seff leaves out. */
#pragma once

#include "common/record.h"

void show_run(const struct record *run);
