#include "common/import/cells.h"

#include "common/import/pieces.h"

#include <string.h>

/* Bounds the search for which free-text columns own a row's surplus delimiters. */
#define MOST_TRIES 20000

struct cells {
    GString *joined, *complaint;
    struct pieces pieces;
    struct last_value last[MOST_COLUMNS];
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
    struct cells *cells = g_new0(struct cells, 1);
    cells->joined = g_string_new(NULL);
    cells->complaint = g_string_new(NULL);
    return cells;
}

void cells_destroy(struct cells *cells)
{
    g_string_free(cells->joined, true);
    g_string_free(cells->complaint, true);
    pieces_clear(&cells->pieces);
    g_free(cells);
}

static const char *cell(const struct column *column, char *piece)
{
    bool padded = column && !column->free_text && *piece;
    return padded ? g_strstrip(piece) : piece;
}

static bool read_plainly(struct cells *cells, const struct layout *layout, struct row *row)
{
    const bool plain = cells->pieces.plain;
    for (size_t i = 0; i < layout->count; i++) {
        const struct column *column = layout->columns[i];
        char *piece = cells->pieces.at[i];
        if (!column || !*piece)
            continue;
        const char *text = plain ? piece : cell(column, piece);
        if ((!plain && !column->free_text && strchr(text, '\n')) ||
            !(column->repeated_size ? column_read_again(column, text, &cells->last[i], row)
                                    : column_read(column, text, row))) {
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
        char **pieces = search->cells->pieces.at;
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
    const struct pieces *pieces = &search->cells->pieces;
    const struct layout *layout = search->layout;
    for (; index < layout->count; index++, piece++) {
        const struct column *column = layout->columns[index];
        search->first[index] = piece;
        if (column && column->free_text) {
            size_t last = pieces->count - (layout->count - index);
            if (!has_free_text_after(layout, index))
                piece = last;
            for (; piece <= last && search->tries++ < MOST_TRIES; piece++)
                search_from(search, index + 1, piece + 1);
            return;
        }
        const char *text = pieces->at[piece];
        if (strchr(text, '\n') || (!*text && column && column->never_empty) ||
            !column_read(column, cell(column, pieces->at[piece]), &search->scratch))
            return;
    }
    search->first[index] = piece;
    if (piece == pieces->count)
        note_solution(search);
}

static const char *join(struct cells *cells, const char *delimiter, size_t from, size_t to)
{
    g_string_assign(cells->joined, cells->pieces.at[from]);
    while (++from < to) {
        g_string_append(cells->joined, delimiter);
        g_string_append(cells->joined, cells->pieces.at[from]);
    }
    return cells->joined->str;
}

/* The other columns' types show which free-text columns the surplus delimiters are in. */
static bool read_with_surplus(struct cells *cells, const struct layout *layout, const char *text,
                              size_t length, struct row *row)
{
    struct search *search = &(struct search){.cells = cells, .layout = layout};
    if (!cells->pieces.quoted)
        search_from(search, 0, 0);
    if (search->solutions == 0 || search->figure_differs || search->tries > MOST_TRIES) {
        g_string_printf(cells->complaint, "it has %zu fields, not %zu, and %s", cells->pieces.count,
                        layout->count,
                        search->solutions ? "the surplus could be in several columns"
                                          : "no free-text column accounts for the surplus");
        if (layout->delimiter[0] == ',')
            g_string_append(cells->complaint,
                            " (sacct's own values have commas: use its default delimiter)");
        return false;
    }
    /* The search trimmed pieces that turned out to be free text. */
    pieces_cut(&cells->pieces, text, length, layout->delimiter, false);
    for (size_t i = 0; i < layout->count; i++) {
        const struct column *column = layout->columns[i];
        if (column && column->read && !column->free_text)
            column_read(column, cell(column, cells->pieces.at[search->found[i]]), row);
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
    bool closed = pieces_cut(&cells->pieces, text, length, layout->delimiter, layout->quoting);
    if (!cells->pieces.plain && memchr(text, '\0', length)) {
        cells->pieces.count = 0;
        g_string_assign(cells->complaint, "it has a NUL byte");
        return DOES_NOT_FIT;
    }
    struct pieces *pieces = &cells->pieces;
    if (!closed || pieces->count < layout->count) {
        g_string_printf(cells->complaint,
                        closed ? "it has %zu fields, not %zu"
                               : "a quote in field %zu of %zu is never closed",
                        pieces->count + !closed, layout->count);
        return TOO_SHORT;
    }
    /* sacct -p ends a row with a delimiter, and a spreadsheet pads it with several. */
    for (size_t padding = layout->quoting ? SIZE_MAX : layout->trailing_delimiter;
         padding > 0 && pieces->count > layout->count && !*pieces->at[pieces->count - 1]; padding--)
        pieces->count--;
    bool fits = pieces->count == layout->count
                    ? read_plainly(cells, layout, row)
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
    for (size_t i = 0; i < MIN(layout->count, cells->pieces.count); i++) {
        const struct column *column = layout->columns[i];
        bool identifies = column && (g_str_has_prefix(column->name, "JobID") ||
                                     strcmp(column->name, "Cluster") == 0);
        if (identifies && !column_read(column, cells->pieces.at[i], row))
            return false;
    }
    return row->id.present || row->raw_id.present;
}
