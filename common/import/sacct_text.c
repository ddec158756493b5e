/* sacct -P: finds the header, and which lines make up each row. */
#include "common/conf_file.h"
#include "common/import/cells.h"
#include "common/import/gather.h"

#include <string.h>

#define MOST_TITLE_LINES 50
#define MOST_LINES_IN_A_ROW 200

struct reader {
    struct import *import;
    struct layout layout;
    struct cells *cells;
    struct gather *gather;
    struct row row;
    GString *partial; /* lines that do not make a row yet */
    int64_t partial_line, partial_lines;
    bool name_may_go_on; /* the last row ended in free text */
    int titles;
};

static enum fit read_row(struct reader *reader, const char *text, size_t length)
{
    return cells_read(reader->cells, &reader->layout, text, length, &reader->row);
}

static bool is_blank(const struct layout *layout, const char *text)
{
    return !text[strspn(text, " \t\r\x1a")] ||
           (layout->count && !text[strspn(text, layout->delimiter)]);
}

static const struct column *last_column(const struct layout *layout)
{
    return layout->columns[layout->count - 1];
}

static bool refuse_partial(struct reader *reader, GError **error)
{
    if (reader->partial_lines == 0)
        return true;
    enum fit fit = read_row(reader, reader->partial->str, reader->partial->len);
    bool has_id = cells_find_id(reader->cells, &reader->layout, &reader->row);
    reader->partial_lines = 0;
    /* With free text last, a row that looked whole may have had more lines. */
    if (reader->name_may_go_on && fit == TOO_SHORT && !has_id) {
        if (last_column(&reader->layout)->read)
            gather_extend_name(reader->gather, reader->partial->str);
        return true;
    }
    import_refuse_row(reader->import, reader->partial_line, "%s", cells_complaint(reader->cells));
    reader->name_may_go_on = false;
    return !has_id || gather_bad_row(reader->gather, &reader->row, reader->partial_line, error);
}

static bool take_row(struct reader *reader, int64_t line, GError **error)
{
    const struct layout *layout = &reader->layout;
    reader->name_may_go_on = !layout->quoting && !layout->trailing_delimiter &&
                             last_column(layout) && last_column(layout)->free_text;
    return gather_row(reader->gather, &reader->row, layout->has_usage, line, error);
}

static void begin_partial(struct reader *reader, const struct line *line)
{
    g_string_truncate(reader->partial, 0);
    g_string_append_len(reader->partial, line->text, (gssize)line->length);
    reader->partial_line = line->number;
    reader->partial_lines = 1;
}

/* True if the line completes the partial row, or at least belongs to it. */
static bool continue_partial(struct reader *reader, const struct line *line, enum fit alone,
                             GError **error)
{
    size_t before = reader->partial->len;
    if (reader->partial_lines >= MOST_LINES_IN_A_ROW || before + line->length > LONGEST_LINE)
        return false;
    g_string_append_c(reader->partial, '\n');
    g_string_append_len(reader->partial, line->text, (gssize)line->length);
    enum fit together = read_row(reader, reader->partial->str, reader->partial->len);
    if (together == FITS) {
        reader->partial_lines = 0;
        take_row(reader, reader->partial_line, error);
        return true;
    }
    bool starts_a_row =
        alone == DOES_NOT_FIT || (read_row(reader, line->text, line->length) == TOO_SHORT &&
                                  strstr(line->text, reader->layout.delimiter) &&
                                  cells_find_id(reader->cells, &reader->layout, &reader->row));
    if (starts_a_row)
        g_string_truncate(reader->partial, before);
    else
        reader->partial_lines++;
    return !starts_a_row;
}

static bool read_line(struct reader *reader, const struct line *line, GError **error)
{
    if (is_blank(&reader->layout, line->text) && reader->partial_lines == 0)
        return true;
    /* A line that is a row by itself is never part of another, so a row cut short costs only
     * itself. */
    enum fit alone = read_row(reader, line->text, line->length);
    if (alone == FITS && reader->partial_lines == 0)
        return take_row(reader, line->number, error);
    if (alone == FITS)
        return refuse_partial(reader, error) &&
               read_row(reader, line->text, line->length) == FITS &&
               take_row(reader, line->number, error);

    struct layout repeated; /* files are often joined end to end */
    if (layout_from_header(
            &repeated, line->text + (g_str_has_prefix(line->text, UTF8_BOM) ? strlen(UTF8_BOM) : 0),
            NULL)) {
        bool carry_on = refuse_partial(reader, error);
        reader->layout = repeated;
        reader->name_may_go_on = false;
        return carry_on;
    }
    if (reader->partial_lines > 0 && continue_partial(reader, line, alone, error))
        return !*error;
    if (!refuse_partial(reader, error))
        return false;
    begin_partial(reader, line);
    return true;
}

/* Until the layout is known. True with a delimiter set if the line is the first row. */
static bool read_preamble(struct reader *reader, const struct line *line, GError **error)
{
    struct layout *layout = &reader->layout;
    if (is_blank(layout, line->text))
        return true;
    if (strchr(line->text, '\r') && !line->ended)
        return fail(error,
                    "its lines end in a bare carriage return: convert it with tr '\\r' '\\n'");
    if (layout_from_header(layout, line->text, error) || *error)
        return !*error;
    if (layout->count > 0)
        layout_find_delimiter(layout, line->text);
    if (layout->delimiter[0])
        return read_line(reader, line, error);
    return ++reader->titles <= MOST_TITLE_LINES;
}

static bool read_lines(struct reader *reader, struct input *input, GError **error)
{
    struct layout *layout = &reader->layout;
    if (reader->import->columns && !layout_from_names(layout, reader->import->columns, error))
        return false;
    for (struct line line; input_line(input, &line);)
        if (!(layout->delimiter[0] ? read_line : read_preamble)(reader, &line, error))
            break;
    if (*error)
        return false;
    if (!layout->delimiter[0] && reader->titles > 0 && layout->count > 0)
        return fail(error, "no row has the %zu fields that --columns names", layout->count);
    if (!layout->delimiter[0] && reader->titles > 0)
        return fail(error, "found no header with JobID or JobIDRaw and another sacct column; for "
                           "sacct -n output, name the columns with --columns");
    /* After a failure to read, the last job may lack steps. */
    return refuse_partial(reader, error) &&
           gather_finish(reader->gather, input_failure(input) != NULL, error);
}

bool import_sacct_text(struct import *import, struct input *input, GError **error)
{
    struct reader reader = {.import = import,
                            .cells = cells_create(),
                            .gather = gather_create(import),
                            .partial = g_string_new(NULL)};
    bool read = read_lines(&reader, input, error);
    g_string_free(reader.partial, true);
    gather_destroy(reader.gather);
    cells_destroy(reader.cells);
    return read;
}
