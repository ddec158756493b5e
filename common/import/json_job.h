/* From one job of sacct --json, in the layout of any release from 21.08 on, to a run. */
#pragma once

#include "common/run.h"

#include <json.h>

/* Returns what is wrong with the job, or NULL. */
const char *json_job_to_run(json_object *job, const struct site *site, struct run *run);

/* The text at a path such as "state.current"; of a list, its first. NULL if there is none. */
const char *json_text(json_object *object, const char *path);
