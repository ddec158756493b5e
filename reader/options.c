#include "reader/options.h"

#include "reader/suggestion.h"

#include <getopt.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define FIRST_LONG_CODE 256

static const struct declaration {
    size_t offset;
    const char *name;
    char letter;
    const char *argument;
    unsigned groups;
    const char *help;
} declarations[] = {
#define X(member, name, letter, argument, group, help) \
    {offsetof(struct options, member), name, letter, argument, group, help},
    OPTIONS(X)
#undef X
};

#define DECLARATION_COUNT ((int)G_N_ELEMENTS(declarations))

static int code_of(int index)
{
    return declarations[index].letter ? declarations[index].letter : FIRST_LONG_CODE + index;
}

static const struct declaration *declaration_of(int code, unsigned groups)
{
    for (int i = 0; i < DECLARATION_COUNT; i++)
        if (declarations[i].groups & groups && code_of(i) == code)
            return &declarations[i];
    return NULL;
}

static bool refuse(const char *word, unsigned groups, GError **error)
{
    const struct declaration *misused = declaration_of(optopt, groups);
    if (misused)
        return fail_as(error, ERROR_USAGE, "--%s %s", misused->name,
                       misused->argument ? "needs a value" : "takes no value");
    if (optopt)
        return fail_as(error, ERROR_USAGE, "unknown option -%c", optopt);
    g_autofree char *name =
        g_strndup(word + strspn(word, "-"), strcspn(word + strspn(word, "-"), "="));
    struct suggestion nearest = suggestion_begin(name);
    for (int i = 0; i < DECLARATION_COUNT; i++)
        if (declarations[i].groups & groups)
            suggestion_offer(&nearest, declarations[i].name);
    return fail_as(error, ERROR_USAGE, "unknown option --%s%s", name,
                   suggestion_text(&nearest, "--").text);
}

static bool take(struct options *options, const struct declaration *given, GError **error)
{
    const char **value = G_STRUCT_MEMBER_P(options, given->offset);
    if (!given->argument || !*value) {
        *value = given->argument ? optarg : "";
        return !given->argument || *optarg ||
               fail_as(error, ERROR_USAGE, "--%s needs a value", given->name);
    }
    if (!g_str_has_suffix(given->argument, ",..."))
        return fail_as(error, ERROR_USAGE, "--%s is given twice", given->name);
    g_autofree char *both = g_strconcat(*value, ",", optarg, NULL);
    *value = g_intern_string(both);
    return true;
}

bool options_number(const char *name, const char *text, int64_t least, int64_t most, int64_t *value,
                    GError **error)
{
    return !text || g_ascii_string_to_signed(text, 10, least, most, value, NULL) ||
           fail_as(error, ERROR_USAGE,
                   "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", name,
                   least, most, text);
}

bool options_parse(struct options *options, unsigned groups, int argc, char **argv, GError **error)
{
    struct option names[DECLARATION_COUNT + 1] = {{0}}, *name = names;
    g_autoptr(GString) letters = g_string_new(":");
    for (int i = 0; i < DECLARATION_COUNT; i++) {
        const struct declaration *declared = &declarations[i];
        if (!(declared->groups & groups))
            continue;
        *name++ = (struct option){
            declared->name, declared->argument ? required_argument : no_argument, NULL, code_of(i)};
        if (declared->letter)
            g_string_append_printf(letters, "%c%s", declared->letter,
                                   declared->argument ? ":" : "");
    }
    *options = (struct options){0};
    for (int code; (code = getopt_long(argc, argv, letters->str, names, NULL)) != -1;) {
        const struct declaration *given = declaration_of(code, groups);
        if (!given)
            return refuse(argv[optind - 1], groups, error);
        if (!take(options, given, error))
            return false;
    }
    options->operands = argv + optind;
    options->operand_count = argc - optind;
    return true;
}

void options_print_help(unsigned groups)
{
    for (const struct declaration *option = declarations; option < declarations + DECLARATION_COUNT;
         option++) {
        if (!(option->groups & groups))
            continue;
        g_autofree char *spelling = g_strjoin(" ", option->name, option->argument, NULL);
        if (option->letter)
            printf("  -%c, --%-22s %s\n", option->letter, spelling, option->help);
        else
            printf("      --%-22s %s\n", spelling, option->help);
    }
}
