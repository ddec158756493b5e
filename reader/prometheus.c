#include "reader/prometheus.h"

#include "reader/human.h"

#include <stdio.h>

void prometheus_describe(const char *name, const char *help)
{
    printf("# HELP jobeff_%s %s\n# TYPE jobeff_%s gauge\n", name, help, name);
}

void prometheus_sample(const char *name, const char *labels, double value)
{
    printf(*labels ? "jobeff_%s{%s} %.15g\n" : "jobeff_%s%s %.15g\n", name, labels, value);
}

void prometheus_append_label(GString *labels, const char *name, const char *value)
{
    /* Doubling backslashes first keeps two different values from being spelt alike. */
    g_autoptr(GString) distinct = g_string_new(value);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_replace(distinct, "\\", "\\\\", 0);
    append_safe_text(text, distinct->str);
    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "\"", "\\\"", 0);
    g_string_append_printf(labels, "%s%s=\"%s\"", labels->len ? "," : "", name, text->str);
}
