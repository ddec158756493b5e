/* Advice in words. Free each text with g_free. */
#pragma once

#include "reader/advice/advice.h"

struct finding_name {
    const char *code, *unit, *title;
};

const struct finding_name *finding_name(enum finding_kind kind);

/* Title, evidence and hours, as one sentence. */
char *finding_sentence(const struct finding *finding);

/* Whose runs, and which. */
char *advice_subject(const struct advice *advice);

/* sbatch's options, with blanks between; empty if there are none. */
char *advice_options(const struct advice *advice);

/* What to know about those options, and what they would have saved. Free with g_strfreev. */
char **advice_caveats(const struct advice *advice);

/* The findings, the #SBATCH lines and what they would have saved. */
void advice_print(const struct advice *advice, const char *indent);
