#include "reader/where.h"

#include "reader/field_set.h"
#include "reader/where_value.h"

#include <string.h>

/* Below what SQLite's parser takes. */
#define DEEPEST_NESTING 16
#define MOST_COMPARISONS 200

struct parser {
    const char *at;
    struct query *query;
    int depth, comparisons;
    GError **error;
};

static bool parse_condition(struct parser *parser);

static bool is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

static bool accept(struct parser *parser, const char *token)
{
    size_t length = strlen(token);
    while (g_ascii_isspace(*parser->at))
        parser->at++;
    if (g_ascii_strncasecmp(parser->at, token, length) != 0 ||
        (is_word_character(*token) && is_word_character(parser->at[length])))
        return false;
    parser->at += length;
    return true;
}

static bool expected(const struct parser *parser, const char *what)
{
    if (!*parser->at)
        return fail_as(parser->error, ERROR_USAGE, "expected %s at the end", what);
    return fail_as(parser->error, ERROR_USAGE, "expected %s at '%.30s'", what, parser->at);
}

static const char *parse_operator(struct parser *parser)
{
    static const char *const spellings[][2] = {{"<=", "<="}, {">=", ">="}, {"!=", "<>"},
                                               {"<>", "<>"}, {"==", "="},  {"=", "="},
                                               {"<", "<"},   {">", ">"},   {"~", "~"}};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (accept(parser, spellings[i][0]))
            return spellings[i][1];
    return NULL;
}

static char *parse_value(struct parser *parser, bool *quoted)
{
    *quoted = accept(parser, "'") || accept(parser, "\"");
    const char *start = parser->at;
    const char *end = *quoted ? strchr(start, start[-1]) : start + strcspn(start, " \t\n()&|");
    if (!end || (end == start && !*quoted)) {
        expected(parser, end ? "a value" : "a closing quote");
        return NULL;
    }
    parser->at = end + *quoted;
    return g_strndup(start, (size_t)(end - start));
}

static bool parse_comparison(struct parser *parser)
{
    const char *start = parser->at;
    while (is_word_character(*parser->at))
        parser->at++;
    if (parser->at == start)
        return expected(parser, "a field");
    if (++parser->comparisons > MOST_COMPARISONS)
        return fail_as(parser->error, ERROR_USAGE, "there are more than %d comparisons",
                       MOST_COMPARISONS);
    g_autofree char *name = g_strndup(start, (size_t)(parser->at - start));
    const struct field *field = field_set_find(&record_field_set, name, parser->error);
    if (!field)
        return false;
    const char *comparison = parse_operator(parser);
    if (!comparison)
        return expected(parser, "one of = != < <= > >= ~");
    bool quoted;
    g_autofree char *value = parse_value(parser, &quoted);
    if (!value)
        return false;
    bool is_null = !quoted && g_ascii_strcasecmp(value, "null") == 0;
    return where_compare(parser->query, field, comparison, is_null ? NULL : value, parser->error);
}

static bool parse_term(struct parser *parser)
{
    GString *sql = parser->query->conditions;
    bool negated = accept(parser, "not"), bracketed = !negated && accept(parser, "(");
    if (!negated && !bracketed)
        return parse_comparison(parser);
    if (++parser->depth > DEEPEST_NESTING)
        return fail_as(parser->error, ERROR_USAGE, "it nests more than %d deep", DEEPEST_NESTING);
    g_string_append(sql, negated ? "NOT (" : "(");
    if (!(negated ? parse_term(parser) : parse_condition(parser)))
        return false;
    g_string_append_c(sql, ')');
    parser->depth--;
    return negated || accept(parser, ")") || expected(parser, "')'");
}

/* SQL binds AND ahead of OR, as people expect. */
static bool parse_condition(struct parser *parser)
{
    while (parse_term(parser)) {
        if (accept(parser, "and") || accept(parser, "&&"))
            g_string_append(parser->query->conditions, " AND ");
        else if (accept(parser, "or") || accept(parser, "||"))
            g_string_append(parser->query->conditions, " OR ");
        else
            return true;
    }
    return false;
}

bool where_parse(const char *text, struct query *query, GError **error)
{
    struct parser parser = {.at = text, .query = query, .error = error};
    g_string_append(query->conditions, " AND (");
    if (parse_condition(&parser) && *parser.at)
        expected(&parser, "'and' or 'or'");
    g_string_append_c(query->conditions, ')');
    g_prefix_error(error, "--where: ");
    return !*error;
}
