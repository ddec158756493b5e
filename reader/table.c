#include "reader/table.h"

#include "reader/field_set.h"
#include "reader/human.h"

#include <libsmartcols.h>
#include <string.h>
#include <unistd.h>

/* libsmartcols holds a whole table, so a long one is printed as several whose columns only grow. */
#define ROWS_PER_PAGE 2000

#define POOR_EFFICIENCY 0.2
#define GOOD_EFFICIENCY 0.8

struct table {
    const struct field *const *columns;
    size_t count;
    bool header, colour;
    struct libscols_table *page;
    size_t *widths;
    GString *cell;
};

static void start_page(struct table *table)
{
    table->page = scols_new_table();
    scols_table_enable_noheadings(table->page, !table->header);
    scols_table_enable_colors(table->page, table->colour);
    scols_table_set_termforce(table->page, SCOLS_TERMFORCE_NEVER); /* never cuts a value short */
    scols_table_enable_noencoding(table->page, true);              /* the cells are safe already */
    scols_table_set_column_separator(table->page, "  ");
    for (size_t i = 0; i < table->count; i++) {
        const struct field *field = table->columns[i];
        bool words = field->kind == KIND_TEXT || field->kind == KIND_NOTES;
        g_autofree char *name = field_heading(field);
        scols_table_new_column(table->page, name, (double)table->widths[i],
                               words ? 0 : SCOLS_FL_RIGHT);
        table->widths[i] = MAX(table->widths[i], table->header ? strlen(name) : 0);
    }
}

static void print_page(struct table *table)
{
    scols_print_table(table->page);
    scols_unref_table(table->page);
    table->page = NULL;
    table->header = false;
}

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
        .cell = g_string_new(NULL),
    };
    return table;
}

static const char *colour_of(const struct field *field, const void *row)
{
    if (field->kind != KIND_RATIO ||
        !(strstr(field->name, "efficiency") || strstr(field->name, "utilization")) ||
        strstr(field->name, "change"))
        return NULL;
    double ratio = FIELD_REAL(row, field);
    return ratio < POOR_EFFICIENCY ? "red" : ratio >= GOOD_EFFICIENCY ? "green" : NULL;
}

void table_add(struct table *table, const void *row)
{
    if (!table->page)
        start_page(table);
    struct libscols_line *line = scols_table_new_line(table->page, NULL);
    for (size_t i = 0; i < table->count; i++) {
        const struct field *field = table->columns[i];
        append_human_value(g_string_truncate(table->cell, 0), field, row);
        scols_line_set_data(line, i, field_is_known(row, field) ? table->cell->str : "-");
        table->widths[i] = MAX(table->widths[i], (size_t)g_utf8_strlen(table->cell->str, -1));
        if (table->colour)
            scols_cell_set_color(scols_line_get_cell(line, i), colour_of(field, row));
    }
    if (scols_table_get_nlines(table->page) == ROWS_PER_PAGE)
        print_page(table);
}

void table_finish(struct table *table)
{
    if (table->page)
        print_page(table);
    g_string_free(table->cell, true);
    g_free(table->widths);
    g_free(table);
}
