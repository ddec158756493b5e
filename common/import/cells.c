#include "common/import/cells.h"

#include <string.h>

/* Bounds the search for which free-text columns own a row's surplus delimiters. */
#define MOST_TRIES 20000

struct cells {
    GString *text, *joined, *complaint;
    GPtrArray *pieces;
    bool quoted;    /* so every delimiter is a real one */
    bool has_space; /* of any kind; most rows have none to trim or refuse */
};

/* Column i is the pieces from first[i] up to first[i + 1]. */
struct search {
    struct cells *cells;
    const struct layout *layout;
    size_t first[MOST_COLUMNS + 1], found[MOST_COLUMNS + 1];
    int solutions, tries;
    bool name_differs, figure_differs;
    struct row scratch;
};

struct cells *cells_create(void)
{
    struct cells *cells = g_new(struct cells, 1);
    *cells = (struct cells){g_string_new(NULL),
                            g_string_new(NULL),
                            g_string_new(NULL),
                            g_ptr_array_new(),
                            false,
                            false};
    return cells;
}

void cells_destroy(struct cells *cells)
{
    g_string_free(cells->text, true);
    g_string_free(cells->joined, true);
    g_string_free(cells->complaint, true);
    g_ptr_array_unref(cells->pieces);
    g_free(cells);
}

static char *find_delimiter(char *text, const char *delimiter)
{
    if (delimiter[1])
        return strstr(text, delimiter);
    /* Cells are too short for strchr to pay. */
    while (*text && *text != *delimiter)
        text++;
    return *text ? text : NULL;
}

/* The quote that ends a quoted field; NULL if the field is not properly quoted. */
static char *closing_quote(char *field, const char *delimiter, bool *unclosed)
{
    char *quote = field;
    while ((quote = strchr(quote + 1, '"')) && quote[1] == '"')
        quote++;
    *unclosed = !quote;
    return quote && (!quote[1] || g_str_has_prefix(quote + 1, delimiter)) ? quote : NULL;
}

static void unquote(char *field, const char *quote)
{
    char *to = field;
    for (const char *from = field + 1; from < quote; from += *from == '"' ? 2 : 1)
        *to++ = *from;
    *to = '\0';
}

/* False if a quoted field goes on in the next line. */
static bool split(struct cells *cells, const char *delimiter, bool quoting)
{
    size_t length = strlen(delimiter);
    g_ptr_array_set_size(cells->pieces, 0);
    cells->quoted = false;
    for (char *field = cells->text->str, *end;; field = end + length) {
        bool unclosed = false;
        char *quote = quoting && *field == '"' ? closing_quote(field, delimiter, &unclosed) : NULL;
        if (unclosed)
            return false;
        end = find_delimiter(quote ? quote + 1 : field, delimiter);
        if (end)
            *end = '\0';
        if (quote)
            unquote(field, quote);
        cells->quoted |= quote != NULL;
        g_ptr_array_add(cells->pieces, field);
        if (!end)
            return true;
    }
}

static const char *cell(const struct column *column, char *piece)
{
    bool padded = column && !column->free_text && *piece;
    return padded ? g_strstrip(piece) : piece;
}

static bool read_plainly(struct cells *cells, const struct layout *layout, struct row *row)
{
    for (size_t i = 0; i < layout->count; i++) {
        const struct column *column = layout->columns[i];
        char *piece = cells->pieces->pdata[i];
        const char *text = cells->has_space ? cell(column, piece) : piece;
        if (column && ((cells->has_space && !column->free_text && strchr(text, '\n')) ||
                       !column_read(column, text, row))) {
            g_string_printf(cells->complaint, "'%.60s' is not a value of %s as sacct prints it",
                            text, column->name);
            if (column_example(column))
                g_string_append_printf(
                    cells->complaint,
                    ", like %s: export it again without SLURM_TIME_FORMAT or a spreadsheet",
                    column_example(column));
            return false;
        }
    }
    return true;
}

static void note_solution(struct search *search)
{
    const struct layout *layout = search->layout;
    if (search->solutions++ == 0)
        memcpy(search->found, search->first, sizeof search->found);
    for (size_t i = 0; i < layout->count; i++) {
        const struct column *column = layout->columns[i];
        size_t here = search->first[i], there = search->found[i];
        char **pieces = (char **)search->cells->pieces->pdata;
        bool same = search->first[i + 1] - here == search->found[i + 1] - there &&
                    (here == there || (search->first[i + 1] == here + 1 &&
                                       strcmp(pieces[here], pieces[there]) == 0));
        if (column && column->read && !same)
            *(column->free_text ? &search->name_differs : &search->figure_differs) = true;
    }
}

static bool has_free_text_after(const struct layout *layout, size_t index)
{
    while (++index < layout->count)
        if (layout->columns[index] && layout->columns[index]->free_text)
            return true;
    return false;
}

static void search_from(struct search *search, size_t index, size_t piece)
{
    const GPtrArray *pieces = search->cells->pieces;
    const struct layout *layout = search->layout;
    for (; index < layout->count; index++, piece++) {
        const struct column *column = layout->columns[index];
        search->first[index] = piece;
        if (column && column->free_text) {
            size_t last = pieces->len - (layout->count - index);
            if (!has_free_text_after(layout, index))
                piece = last;
            for (; piece <= last && search->tries++ < MOST_TRIES; piece++)
                search_from(search, index + 1, piece + 1);
            return;
        }
        const char *text = pieces->pdata[piece];
        if (strchr(text, '\n') || (!*text && column && column->never_empty) ||
            !column_read(column, cell(column, pieces->pdata[piece]), &search->scratch))
            return;
    }
    search->first[index] = piece;
    if (piece == pieces->len)
        note_solution(search);
}

static const char *join(struct cells *cells, const char *delimiter, size_t from, size_t to)
{
    g_string_assign(cells->joined, cells->pieces->pdata[from]);
    while (++from < to) {
        g_string_append(cells->joined, delimiter);
        g_string_append(cells->joined, cells->pieces->pdata[from]);
    }
    return cells->joined->str;
}

static void load(struct cells *cells, const char *text, size_t length)
{
    g_string_truncate(cells->text, 0);
    g_string_append_len(cells->text, text, (gssize)length);
    cells->has_space = strpbrk(cells->text->str, " \t\n\v\f\r") != NULL;
}

/* The other columns' types show which free-text columns the surplus delimiters are in. */
static bool read_with_surplus(struct cells *cells, const struct layout *layout, const char *text,
                              size_t length, struct row *row)
{
    struct search *search = &(struct search){.cells = cells, .layout = layout};
    if (!cells->quoted)
        search_from(search, 0, 0);
    if (search->solutions == 0 || search->figure_differs || search->tries > MOST_TRIES) {
        g_string_printf(cells->complaint, "it has %u fields, not %zu, and %s", cells->pieces->len,
                        layout->count,
                        search->solutions ? "the surplus could be in several columns"
                                          : "no free-text column accounts for the surplus");
        if (layout->delimiter[0] == ',')
            g_string_append(cells->complaint,
                            " (sacct's own values have commas: use its default delimiter)");
        return false;
    }
    /* The search trimmed pieces that turned out to be free text. */
    guint count = cells->pieces->len;
    load(cells, text, length);
    split(cells, layout->delimiter, false);
    g_ptr_array_set_size(cells->pieces, (gint)count);
    for (size_t i = 0; i < layout->count; i++) {
        const struct column *column = layout->columns[i];
        if (column && column->read && !column->free_text)
            column_read(column, cell(column, cells->pieces->pdata[search->found[i]]), row);
        else if (column && column->read && !search->name_differs)
            column_read(column,
                        join(cells, layout->delimiter, search->found[i], search->found[i + 1]),
                        row);
    }
    return true;
}

enum fit cells_read(struct cells *cells, const struct layout *layout, const char *text,
                    size_t length, struct row *row)
{
    row_clear(row);
    load(cells, text, length);
    if (memchr(text, '\0', length)) {
        g_ptr_array_set_size(cells->pieces, 0);
        g_string_assign(cells->complaint, "it has a NUL byte");
        return DOES_NOT_FIT;
    }
    bool closed = split(cells, layout->delimiter, layout->quoting);
    GPtrArray *pieces = cells->pieces;
    if (!closed || pieces->len < layout->count) {
        g_string_printf(cells->complaint,
                        closed ? "it has %u fields, not %zu"
                               : "a quote in field %u of %zu is never closed",
                        pieces->len + !closed, layout->count);
        return TOO_SHORT;
    }
    /* sacct -p ends a row with a delimiter, and a spreadsheet pads it with several. */
    for (size_t padding = layout->quoting ? SIZE_MAX : layout->trailing_delimiter;
         padding > 0 && pieces->len > layout->count && !*(char *)pieces->pdata[pieces->len - 1];
         padding--)
        pieces->len--;
    bool fits = pieces->len == layout->count ? read_plainly(cells, layout, row)
                                             : read_with_surplus(cells, layout, text, length, row);
    if (fits && !row->id.present && !row->raw_id.present) {
        g_string_assign(cells->complaint, "it has no job id");
        return DOES_NOT_FIT;
    }
    return fits ? FITS : DOES_NOT_FIT;
}

const char *cells_complaint(const struct cells *cells)
{
    return cells->complaint->str;
}

bool cells_find_id(const struct cells *cells, const struct layout *layout, struct row *row)
{
    row_clear(row);
    for (size_t i = 0; i < MIN(layout->count, cells->pieces->len); i++) {
        const struct column *column = layout->columns[i];
        bool identifies = column && (g_str_has_prefix(column->name, "JobID") ||
                                     strcmp(column->name, "Cluster") == 0);
        if (identifies && !column_read(column, cells->pieces->pdata[i], row))
            return false;
    }
    return row->id.present || row->raw_id.present;
}
