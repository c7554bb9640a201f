/* A grid as CSV: a row of the file for each y. Headings above it and labels before it are left out.
 */
#include "io/csv/csv.h"
#include "io/format.h"

#include <inttypes.h>

typedef struct layout {
    size_t first, end; /* the columns of numbers */
    const char *start; /* the first row of them */
    size_t line;
    int64_t rows;
    bool has_words;    /* the column before them holds words */
    size_t empty_line; /* of the first row of empty cells among them, or 0 */
    size_t total_line; /* of a last row that is labelled as the total, or 0 */
} layout;

/* pandas heads unnamed columns with their numbers, after an empty cell above the row numbers. */
static bool counts_columns(const csv_reader *csv) {
    csv_numeral number;
    for (size_t i = 1; i < csv->count; i++)
        if (!csv_parse_number(csv->cells[i], &number) || number.value != (double)(i - 1))
            return false;
    return csv->count > 1 && csv->cells[0].length == 0;
}

static bool next_row_starts_at_edge(csv_reader *csv, bool *starts) {
    const csv_reader here = *csv;
    if (!csv_next_row(csv))
        return false;
    *starts = csv->count > 0 && csv->cells[0].length > 0;
    csv->next = here.start;
    csv->next_line = here.start_line;
    return csv_next_row(csv);
}

/* The last row of headings; all 0 if there is none. */
typedef struct headings {
    size_t margin, count, filled, quoted;
} headings;

static headings headings_of(const csv_reader *csv) {
    headings row = {.margin = csv_first_filled(csv), .count = csv->count};
    for (size_t i = 0; i < csv->count; i++) {
        row.filled += csv->cells[i].length > 0;
        row.quoted += csv->cells[i].is_quoted;
    }
    return row;
}

/* Under headings of another width. R's write.table gives its row numbers no heading, and quotes
 * both. pandas leaves a cell empty above them, and the last ones of a row where it has NaN. */
static bool starts_with_row_number(const csv_reader *csv, headings above) {
    const csv_cell label = csv->cells[0];
    if (csv->count < 2 || label.length == 0 || strspn(label.text, "0123456789") < label.length)
        return false;
    if (above.count + 1 == csv->count)
        return above.quoted == above.count && label.is_quoted && !csv->cells[1].is_quoted;
    return above.count == csv->width && above.margin == 1 && above.filled + 1 == above.count;
}

/* Row labels are words, or whatever lies under an empty first heading. */
static bool find_first_row(csv_reader *csv, layout *found) {
    headings above = {0};
    csv_skip_titles(csv);
    for (;;) {
        if (!csv_next_row(csv))
            return false;
        if (csv->count == 0)
            return FAIL("%s: the file is text, with no row of numbers; give a grid of numbers as "
                        "CSV, or one of %s",
                        csv->path, format_extensions().text);
        bool is_heading = csv_is_heading_row(csv);
        if (counts_columns(csv) && !next_row_starts_at_edge(csv, &is_heading))
            return false;
        if (!is_heading)
            break;
        above = headings_of(csv);
    }
    const size_t first = above.count == csv->count            ? above.margin
                         : starts_with_row_number(csv, above) ? 1
                                                              : csv_first_filled(csv);
    const bool has_words = csv->cells[first].length > 0 && !csv_is_value(csv->cells[first]);
    *found = (layout){.first = first + has_words,
                      .end = csv->count,
                      .start = csv->start,
                      .line = csv->start_line,
                      .has_words = has_words};
    return true;
}

static bool is_total(const csv_reader *csv, const layout *found) {
    const csv_cell label = found->first > 0 ? csv->cells[found->first - 1] : (csv_cell){0};
    return csv_is_word(label, "total") || csv_is_word(label, "grand total");
}

/* A cell that is filled before the first column means that the first row lacks a value there. */
static bool count_rows(csv_reader *csv, layout *found) {
    const size_t line = csv->line, margin = csv_first_filled(csv);
    for (; csv->count > 0; found->rows++) {
        if (found->rows > 0 && !found->empty_line)
            found->empty_line = csv->empty_line;
        if (csv->count != found->end || (margin == found->first && csv_first_filled(csv) < margin))
            return FAIL("%s:%zu: the row does not fill the same %zu column%s as line %zu; give "
                        "each cell a number, or nan",
                        csv->path, csv->line, found->end - found->first,
                        plural((int64_t)(found->end - found->first)), line);
        csv_numeral number;
        if (found->has_words && csv_parse_number(csv->cells[found->first - 1], &number))
            return FAIL("%s:%zu: the first column has a word on line %zu, and a number here; make "
                        "it all labels or all numbers",
                        csv->path, csv->line, line);
        found->total_line = found->rows > 0 && is_total(csv, found) ? csv->line : 0;
        if (!csv_next_row(csv))
            return false;
    }
    found->rows -= found->total_line > 0;
    return true;
}

static bool read_rows(csv_reader *csv, const layout *found, bool channels_last, grid *values) {
    const int64_t width = (int64_t)(found->end - found->first);
    if (channels_last || width == 1)
        values->array =
            ATX_ARRAY(.type = ATX_F64, .rank = 1, .size = {found->rows}, .channels = width);
    else
        values->array =
            ATX_ARRAY(.type = ATX_F64, .rank = 2, .size = {width, found->rows}, .channels = 1);
    values->axes = channels_last ? AXES_CHANNELS_LAST : AXES_ALL_SPATIAL;
    if (!grid_allocate(values, csv->path))
        return false;
    csv->next = found->start;
    csv->next_line = found->line;
    double *next = values->array.data;
    for (int64_t row = 0; row < found->rows; row++) {
        if (!csv_next_row(csv))
            return false;
        for (size_t column = found->first; column < found->end; column++)
            if (!csv_number(csv, column, next++))
                return false;
    }
    return csv_check_decimals(csv);
}

static bool read_csv(input_file *file, const read_options *options, grid *values, payload *rest) {
    (void)rest;
    csv_reader csv;
    layout found;
    const bool ok = csv_open(file, &csv) && find_first_row(&csv, &found) &&
                    count_rows(&csv, &found) &&
                    read_rows(&csv, &found, options->channels_last, values);
    if (ok && found.empty_line)
        report("warning: %s:%zu: a row of empty cells is left out; write nan for missing values",
               file->path, found.empty_line);
    if (ok && found.total_line)
        report("warning: %s:%zu: the row of totals is left out; give it another label to keep it",
               file->path, found.total_line);
    csv_close(&csv);
    return ok;
}

/* Axes of one texel take no place in the file. */
static bool csv_can_hold(const write_target *target, const grid *shape) {
    const atx_array *array = &shape->array;
    int long_axes = array->channels > 1;
    for (int axis = 0; axis < array->rank; axis++)
        long_axes += array->size[axis] != 1;
    return long_axes <= 2 ||
           FAIL("%s: CSV holds rows and columns, and this is %d-D (%s) with %" PRId64
                " channel%s; write .npy",
                target->path, array->rank, grid_size_text(shape).text, array->channels,
                plural(array->channels));
}

static int64_t row_items(const atx_array *array) {
    if (array->channels > 1 || array->rank == 1)
        return array->channels;
    int axis = 0;
    while (array->rank > 2 && axis + 1 < array->rank && array->size[axis] == 1)
        axis++;
    return array->size[axis];
}

static bool write_csv(output_file *file, const write_target *target, const grid *values,
                      grid_feed *feed) {
    (void)target;
    (void)feed;
    return write_as_text(file->stream, &values->array, ',', row_items(&values->array));
}

const file_format csv_format = {.name = "CSV",
                                .extensions = {".csv"},
                                .is_text = true,
                                .read = read_csv,
                                .can_hold = csv_can_hold,
                                .write = write_csv};
