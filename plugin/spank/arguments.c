#include "plugin/spank/arguments.h"

#include "plugin/spank/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool assign(const char *word, const char *prefix, char value[LONGEST_ARGUMENT])
{
    size_t length = strlen(prefix);
    return strncmp(word, prefix, length) == 0 && word[length] &&
           snprintf(value, LONGEST_ARGUMENT, "%s", word + length) < LONGEST_ARGUMENT;
}

static bool is_number_up_to(const char *text, long most)
{
    char *end;
    long number = strtol(text, &end, 10);
    return !*end && number >= 1 && number <= most;
}

static const char *fault_of(const struct arguments *arguments)
{
    if (!is_number_up_to(arguments->port, 65535))
        return "port= must be the one in JobCompParams, from 1 to 65535";
    if (!is_number_up_to(arguments->interval, 3600))
        return "interval= must be whole seconds, from 1 to 3600";
    return *arguments->spool == '/' ? NULL : "spool= must be an absolute path";
}

bool arguments_parse(struct arguments *arguments, int count, char **words, bool loudly)
{
#define X(name, standard) .name = standard,
    *arguments = (struct arguments){SPANK_ARGUMENTS(X)};
#undef X
    for (int i = 0; i < count; i++) {
#define X(name, standard) assign(words[i], #name "=", arguments->name) ||
        if (SPANK_ARGUMENTS(X) false)
            continue;
#undef X
        if (loudly)
            say("cannot use '%s' in plugstack.conf; jobs are not measured here", words[i]);
        return false;
    }
    const char *fault = fault_of(arguments);
    if (fault && loudly)
        say("in plugstack.conf, %s; jobs are not measured here", fault);
    arguments->interval_seconds = (double)strtol(arguments->interval, NULL, 10);
    return !fault;
}
