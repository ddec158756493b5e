#include "reader/table.h"

#include "reader/field_set.h"
#include "reader/human.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A long table is printed as several, whose columns only grow. */
#define ROWS_PER_PAGE 2000
#define GAP 2

#define POOR_EFFICIENCY 0.2
#define GOOD_EFFICIENCY 0.8
#define RED "\033[31m"
#define GREEN "\033[32m"
#define PLAIN "\033[0m"

struct cell {
    size_t end; /* in the page's text */
    size_t width;
};

struct table {
    const struct field *const *columns;
    size_t count, rows;
    bool header, colour;
    size_t *widths;
    GString *text;
    GArray *cells;
};

struct table *table_create(const struct field *const *columns, size_t count, bool header)
{
    const char *no_colour = g_getenv("NO_COLOR");
    struct table *table = g_new(struct table, 1);
    *table = (struct table){
        .columns = columns,
        .count = count,
        .header = header,
        .colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                  g_strcmp0(g_getenv("TERM"), "dumb") != 0,
        .widths = g_new0(size_t, count),
        .text = g_string_new(NULL),
        .cells = g_array_new(false, false, sizeof(struct cell)),
    };
    return table;
}

/* On a terminal. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text && (unsigned char)*text < 0x80; text++)
        width++;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = (unsigned char)*text < 0x80 ? 0 : g_utf8_get_char(text);
        width += !character                         ? 1
                 : g_unichar_iszerowidth(character) ? 0
                                                    : 1 + g_unichar_iswide(character);
    }
    return width;
}

static void end_cell(struct table *table, size_t column, size_t width)
{
    g_array_append_vals(table->cells, &(struct cell){table->text->len, width}, 1);
    table->widths[column] = MAX(table->widths[column], width);
}

static void add_headings(struct table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        g_autofree char *heading = field_heading(table->columns[i]);
        g_string_append(table->text, heading);
        end_cell(table, i, strlen(heading));
    }
}

static void print_row(const struct table *table, const struct cell *cells, size_t start,
                      GString *line)
{
    size_t room = cells[table->count - 1].end - start + 1;
    for (size_t i = 0; i < table->count; i++)
        room += table->widths[i] + GAP;
    char *at = memset(g_string_set_size(line, room)->str, ' ', room), *end = at;
    for (size_t i = 0; i < table->count; start = cells[i++].end) {
        size_t padding = table->widths[i] - cells[i].width;
        enum field_kind kind = table->columns[i]->kind;
        bool to_the_left = kind == KIND_TEXT || kind == KIND_NOTES;
        at = mempcpy(at + (to_the_left ? 0 : padding), table->text->str + start,
                     cells[i].end - start);
        end = cells[i].end > start ? at : end;
        at += (to_the_left ? padding : 0) + GAP;
    }
    *end++ = '\n';
    fwrite(line->str, 1, (size_t)(end - line->str), stdout);
}

static void print_page(struct table *table)
{
    g_autoptr(GString) line = g_string_new(NULL);
    const struct cell *cells = (const struct cell *)table->cells->data;
    for (size_t i = 0; i < table->cells->len; i += table->count)
        print_row(table, cells + i, i > 0 ? cells[i - 1].end : 0, line);
    g_string_truncate(table->text, 0);
    g_array_set_size(table->cells, 0);
}

static const char *colour_of(const struct field *field, const void *row)
{
    if (field->kind != KIND_RATIO ||
        !(strstr(field->name, "efficiency") || strstr(field->name, "utilization")) ||
        strstr(field->name, "change"))
        return NULL;
    double ratio = FIELD_REAL(row, field);
    return ratio < POOR_EFFICIENCY ? RED : ratio >= GOOD_EFFICIENCY ? GREEN : NULL;
}

void table_add(struct table *table, const void *row)
{
    if (table->rows == 0 && table->header)
        add_headings(table);
    for (size_t i = 0; i < table->count; i++) {
        const struct field *field = table->columns[i];
        const char *colour = table->colour ? colour_of(field, row) : NULL;
        if (colour)
            g_string_append(table->text, colour);
        size_t start = table->text->len;
        if (field_is_known(row, field))
            append_human_value(table->text, field, row);
        else
            g_string_append_c(table->text, '-');
        size_t width = width_of(table->text->str + start);
        if (colour)
            g_string_append(table->text, PLAIN);
        end_cell(table, i, width);
    }
    if (++table->rows % ROWS_PER_PAGE == 0)
        print_page(table);
}

void table_finish(struct table *table)
{
    print_page(table);
    g_string_free(table->text, true);
    g_array_unref(table->cells);
    g_free(table->widths);
    g_free(table);
}
