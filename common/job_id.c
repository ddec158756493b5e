#include "common/job_id.h"

#include <glib.h>
#include <string.h>

static const char *read_number(const char *text, int64_t *number)
{
    if (!g_ascii_isdigit(*text))
        return NULL;
    for (*number = 0; g_ascii_isdigit(*text); text++)
        if ((*number = *number * 10 + (*text - '0')) > UINT32_MAX)
            return NULL;
    return text;
}

const char *job_id_parse(const char *text, struct job_id *id)
{
    *id = (struct job_id){.part = NO_PART};
    text = read_number(text, &id->base);
    if (!text || (*text != '_' && *text != '+'))
        return text;
    id->separator = *text++;
    if (id->separator == '+' || (*text != '*' && *text != '['))
        return read_number(text, &id->part);
    id->part = RANGE_PART;
    const char *last = *text == '*' ? text : strchr(text, ']');
    return last ? last + 1 : NULL;
}
