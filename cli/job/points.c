/* Lists of points, from .npy or CSV. Every CSV row is a point, a heading above the first point, or
 * an error: none is dropped. */
#include "job/points.h"

#include "io/csv.h"
#include "io/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const axis_names[] = {"x", "y", "z"};
enum { NAMED_AXES = sizeof axis_names / sizeof *axis_names };

static bool allocate_points(const char *path, int64_t count, int rank, grid *points) {
    points->array = ATX_ARRAY(.type = ATX_F64, .rank = 1, .size = {count}, .channels = rank);
    return grid_allocate(points, path);
}

static int columns_of(const source *input) { return input->rank + (input->layers > 0); }

/* Ends a message about points of `count` numbers. */
static phrase reason_for_columns(const source *input, int64_t count) {
    phrase reason = {""};
    if (input->layers)
        phrase_add(&reason, "a point ends with its layer, and ");
    phrase_add(&reason, "%s", source_rank_text(input, count - (input->layers > 0)).text);
    return reason;
}

/* ---- Arrays ---- */

static bool convert_to_f64(const char *path, grid *points) {
    grid stored = *points;
    int rank = (int)stored.array.channels;
    bool ok = allocate_points(path, stored.array.size[0], rank, points);
    double *next = points->array.data;
    for (int64_t point = 0; ok && point < stored.array.size[0]; point++)
        for (int axis = 0; axis < rank; axis++)
            *next++ = grid_value(&stored, point, axis);
    grid_free(&stored);
    return ok;
}

static bool read_array(grid_reader *reader, const source *input, grid *points) {
    const input_file *file = &reader->file;
    if (!reader_start(reader, &(read_options){.channels_last = true}) ||
        !reader_take_whole(reader, points))
        return false;
    const atx_array *array = &points->array;
    int rank = columns_of(input);
    if (array->rank != 1)
        return FAIL("%s: points must have shape (n, %d), and this has %d axes; reshape it, or "
                    "use it with 'anytex warp --field'",
                    file->path, rank, array->rank + 1);
    if (array->channels != rank)
        return FAIL("%s: the points are %" PRId64 "-D and must have shape (n, %d), as %s",
                    file->path, array->channels, rank,
                    reason_for_columns(input, array->channels).text);
    return array->type == ATX_F32 || array->type == ATX_F64 || convert_to_f64(file->path, points);
}

/* ---- Tables ---- */

typedef struct table {
    csv_reader csv;
    const source *input;
    int rank;                    /* with the layer, if any, as the last axis */
    size_t column[ATX_MAX_RANK]; /* of each axis */
    size_t header_line;          /* the line that names the axes, or 0 if position decides */
    size_t header_count;         /* its cells */
    size_t margin;               /* without a header: the empty columns before the first axis */
    size_t first_line;           /* of the first point */
} table;

/* The axis that a heading such as "X" or "y (px)" names, or -1. */
static int named_axis(const table *rows, csv_cell cell) {
    size_t name = strcspn(cell.text, "([");
    if (name < cell.length) {
        cell.length = name;
        while (cell.length > 0 && cell.text[cell.length - 1] == ' ')
            cell.length--;
    }
    for (int axis = 0; axis < NAMED_AXES; axis++)
        if (csv_is_word(cell, axis_names[axis]))
            return axis;
    return rows->input->layers && csv_is_word(cell, "layer") ? rows->rank - 1 : -1;
}

/* Image tools that write "row,col" list y first, so position must not decide. */
static bool lists_rows_first(const csv_reader *csv) {
    for (size_t i = 0; i + 1 < csv->count; i++)
        if (csv_is_word(csv->cells[i], "row") &&
            (csv_is_word(csv->cells[i + 1], "col") || csv_is_word(csv->cells[i + 1], "column")))
            return true;
    return false;
}

/* A table has axes with no name, so a heading cannot reorder its columns. */
static bool refuse_order(const table *rows, size_t line) {
    return FAIL("%s:%zu: the columns of a %d-D table are read in order, x, y and z first, and the "
                "heading puts them elsewhere; reorder or rename them",
                rows->csv.path, line, rows->rank);
}

/* A heading row that names every axis picks their columns. One that names some of them, such as
 * "x,y,time", must agree with their positions. */
static bool read_headings(table *rows) {
    const csv_reader *csv = &rows->csv;
    size_t column[NAMED_AXES + 1] = {0}, first = csv_first_filled(csv);
    bool named[NAMED_AXES + 1] = {false}, in_place = true;
    int count = 0, highest = 0;
    for (size_t i = first; i < csv->count; i++) {
        int axis = named_axis(rows, csv->cells[i]);
        if (axis < 0)
            continue;
        if (named[axis] && axis == rows->input->rank && rows->input->layers)
            return FAIL("%s:%zu: two columns name the layer; rename one", csv->path, csv->line);
        if (named[axis])
            return FAIL("%s:%zu: two columns are named %s; rename one", csv->path, csv->line,
                        axis_names[axis]);
        named[axis] = true;
        column[axis] = i;
        in_place = in_place && i == first + (size_t)axis;
        highest = axis + 1 > highest ? axis + 1 : highest;
        count++;
    }
    if (rows->input->rank > NAMED_AXES && !in_place)
        return refuse_order(rows, csv->line);
    if (highest > rows->rank || (count < rows->rank && !in_place))
        return FAIL("%s:%zu: the header names %d of x, y and z, which does not fit: %s", csv->path,
                    csv->line, count, reason_for_columns(rows->input, highest).text);
    if (count == rows->rank) {
        memcpy(rows->column, column, sizeof column);
        rows->header_line = csv->line;
        rows->header_count = csv->count;
        return true;
    }
    return !lists_rows_first(csv) ||
           FAIL("%s:%zu: the header puts the row first, and points are x first; rename the row "
                "to y and the column to x",
                csv->path, csv->line);
}

static csv_cell next_word(const char **at) {
    *at += strspn(*at, ",;| \t");
    csv_cell word = {*at, strcspn(*at, ",;| \t\r\n")};
    *at += word.length;
    return word;
}

/* NumPy's savetxt writes its header as a comment, such as "# z,y,x". One that starts with each
 * axis's name gives their order. */
static void read_order_from_comment(table *rows) {
    size_t column[NAMED_AXES + 1] = {0};
    bool named[NAMED_AXES + 1] = {false};
    const char *at = rows->csv.comment;
    for (int i = 0; i < rows->rank; i++) {
        int axis = named_axis(rows, next_word(&at));
        if (axis < 0 || axis >= rows->rank || named[axis])
            return;
        named[axis] = true;
        column[axis] = rows->margin + (size_t)i;
    }
    memcpy(rows->column, column, sizeof column);
}

/* Whether a comment of one word for each axis puts x, y or z out of its place. */
static bool comment_reorders(const table *rows) {
    const char *at = rows->csv.comment;
    bool moved = false;
    for (int i = 0; i <= rows->rank; i++) {
        csv_cell word = next_word(&at);
        if (word.length == 0)
            return moved && i == rows->rank;
        moved = moved || (named_axis(rows, word) >= 0 && named_axis(rows, word) != i);
    }
    return false;
}

/* Stops on the first row of values, having settled which column holds each axis. */
static bool find_first_point(table *rows) {
    csv_reader *csv = &rows->csv;
    for (;;) {
        if (!csv_next_row(csv))
            return false;
        if (csv->count == 0)
            return FAIL("%s: the file holds no points; give %d number%s on each line", csv->path,
                        rows->rank, plural(rows->rank));
        if (!csv_is_heading_row(csv))
            break;
        if (!read_headings(rows))
            return false;
    }
    rows->first_line = csv->line;
    if (rows->header_line)
        return true;
    /* A spreadsheet's table need not start in its first column. */
    rows->margin = csv->count > (size_t)rows->rank ? csv_first_filled(csv) : 0;
    for (int axis = 0; axis < rows->rank; axis++)
        rows->column[axis] = rows->margin + (size_t)axis;
    if (csv->comment && rows->input->rank > NAMED_AXES)
        return !comment_reorders(rows) || refuse_order(rows, csv->line);
    if (csv->comment)
        read_order_from_comment(rows);
    return true;
}

static bool check_width(const table *rows) {
    const csv_reader *csv = &rows->csv;
    if (rows->header_line)
        return csv->count <= rows->header_count ||
               FAIL("%s:%zu: the row has %zu columns, and the header on line %zu has %zu; name "
                    "every column, and quote a cell that holds the delimiter",
                    csv->path, csv->line, csv->count, rows->header_line, rows->header_count);
    size_t first = csv_first_filled(csv);
    int64_t count = (int64_t)(csv->count - (first < rows->margin ? first : rows->margin));
    if (count == rows->rank && first >= rows->margin)
        return true;
    if (csv->line != rows->first_line)
        return FAIL(
            "%s:%zu: the row does not fill the same %d column%s as line %zu; correct it, or "
            "start it with # to skip it",
            csv->path, csv->line, rows->rank, plural(rows->rank), rows->first_line);
    return FAIL("%s:%zu: the row has %" PRId64 " column%s and needs %d%s, as %s", csv->path,
                csv->line, count, plural(count), rows->rank,
                count < rows->rank || rows->input->rank > NAMED_AXES
                    ? ""
                    : " (or a header that names the axes x, y, z)",
                reason_for_columns(rows->input, count).text);
}

static int64_t most_rows(const char *text) {
    int64_t count = 1;
    for (; *text; text++)
        count += *text == '\n' || *text == '\r';
    return count;
}

static bool read_rows(table *rows, grid *points) {
    csv_reader *csv = &rows->csv;
    if (!allocate_points(csv->path, 1 + most_rows(csv->next), rows->rank, points))
        return false;
    double *next = points->array.data;
    for (points->array.size[0] = 0; csv->count > 0; points->array.size[0]++) {
        if (!check_width(rows))
            return false;
        for (int axis = 0; axis < rows->rank; axis++)
            if (!csv_number(csv, rows->column[axis], next++))
                return false;
        if (!csv_next_row(csv))
            return false;
    }
    return csv_check_decimals(csv);
}

static bool read_table(input_file *file, const source *input, grid *points) {
    table rows = {.input = input, .rank = columns_of(input)};
    bool ok = csv_open(file, &rows.csv) && find_first_point(&rows) && read_rows(&rows, points);
    csv_close(&rows.csv);
    return ok;
}

bool points_read(const char *path, const source *input, grid *points) {
    grid_reader reader = {0};
    bool ok = input_open(path, &reader.file) &&
              (format_of_content(&reader.file) ? read_array(&reader, input, points)
                                               : read_table(&reader.file, input, points));
    reader_close(&reader);
    return ok;
}
