/* The plugin's notices, on standard input. */
#pragma once

#include "plugin/recorder/sweep.h"

/* Takes what has arrived, without waiting. False once the plugin has gone. */
bool inbox_read(struct waiting *waiting, struct sweep *sweep);
