/* CSV as rows of cells, in the dialects that spreadsheets, programs and people write. */
#ifndef ANYTEX_CLI_IO_CSV_H
#define ANYTEX_CLI_IO_CSV_H

#include "base/report.h"
#include "io/input.h"

/* A piece of the file, less its quotes and padding. It does not end in a zero byte. */
typedef struct csv_cell {
    const char *text;
    size_t length;
} csv_cell;

typedef struct csv_reader {
    const char *path;
    char delimiter; /* a space stands for any run of spaces and tabs */
    const char *next;
    size_t next_line;
    const char *comment; /* the text after the # of the latest comment line, or NULL */

    /* The current row, less the empty cells at its end. */
    csv_cell *cells;
    size_t count, capacity, line;
    const char *problem; /* why the row could not be split, or NULL */

    /* What csv_number has seen of decimal marks: the first line with each, or 0. */
    size_t point_line, comma_line;
    bool comma_is_decimal; /* some comma cannot have marked thousands */
} csv_reader;

/* Finds the file's delimiter. The file, which this may re-encode, must outlive the reader. */
bool csv_open(input_file *file, csv_reader *reader);

/* Moves to the next row that is neither blank nor a comment. At the end, `count` is 0. */
bool csv_next_row(csv_reader *reader);

/* Reads a cell of the current row, counted from 0, as a number. */
bool csv_number(csv_reader *reader, size_t column, double *value);

/* After the last number, checks that the file's decimal marks can be read in only one way. */
bool csv_check_decimals(const csv_reader *reader);

/* Whether a cell is a value, even a mistyped or missing one, and so cannot be a heading. */
bool csv_is_value(csv_cell cell);

/* Whether the current row has no value in it. */
bool csv_is_heading_row(const csv_reader *reader);

/* The first cell of the current row that is not empty. */
size_t csv_first_filled(const csv_reader *reader);

/* Whether a cell is this word, in any case. */
bool csv_is_word(csv_cell cell, const char *word);

void csv_close(csv_reader *reader);

#endif
