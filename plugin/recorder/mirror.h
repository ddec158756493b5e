/* Feeds PostgreSQL from the local store, on a thread of its own, so that an outage there delays
 * nothing here. It lasts as long as the process. */
#pragma once

#include "common/store/heartbeat.h"

struct mirror;

struct mirror *mirror_start(const char *directory, const char *url, const char *cluster);

void mirror_describe(struct mirror *mirror, struct mirror_report *report);
