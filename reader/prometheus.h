/* Prometheus's text format. Every metric is a gauge, and its name begins with jobeff_. */
#pragma once

#include <glib.h>

void prometheus_describe(const char *name, const char *help);
void prometheus_sample(const char *name, const char *labels, double value);

/* Adds name="value" to a list of labels. */
void prometheus_append_label(GString *labels, const char *name, const char *value);
