/* The recorder's main loop. */
#pragma once

#include "common/settings.h"
#include "common/slurmdbd/client.h"

struct loop_options {
    const char *directory;
    int64_t since;
    bool under_plugin;
    int node_port; /* 0 for none */
};

/* Returns only when the plugin has gone. */
void loop_run(struct slurmdbd *slurmdbd, const struct settings *settings,
              const struct loop_options *options);

/* For a recorder that cannot work as configured: exiting would only have it restarted. */
void loop_idle(void);
