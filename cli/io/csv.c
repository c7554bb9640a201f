/* The CSV format: splitting it into cells, reading its numbers, and writing a list of values. */
#include "io/csv.h"

#include "io/format.h"

#include <ctype.h>
#include <float.h>
#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define UTF8_BOM "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0"
#define MINUS_SIGN "\xE2\x88\x92"
#define FULL_WIDTH_ZERO "\xEF\xBC\x90"
#define FULL_WIDTH_NINE "\xEF\xBC\x99"
#define DIGITS "0123456789"

enum { ROWS_TO_SNIFF = 100, LONGEST_NUMBER = 400, LONGEST_QUOTATION = 40 };

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* ---- Rows and cells ---- */

static bool ends_line(char c) { return c == '\n' || c == '\r' || c == '\0'; }

static bool ends_cell(const csv_reader *reader, char c) {
    return c == reader->delimiter || ends_line(c) || (reader->delimiter == ' ' && c == '\t');
}

/* Moves on by one character, and counts LF, CRLF and CR each as one line. */
static void advance(csv_reader *reader) {
    char c = *reader->next++;
    if (c == '\n' || (c == '\r' && *reader->next != '\n'))
        reader->next_line++;
}

static void skip_padding(csv_reader *reader) {
    reader->next += strspn(reader->next, reader->delimiter == '\t' ? " " : " \t");
}

/* The length of the white space character that `text` starts with, or 0. */
static size_t blank_length(const char *text) {
    return isspace((unsigned char)*text)       ? 1
           : starts_with(text, NO_BREAK_SPACE) ? strlen(NO_BREAK_SPACE)
                                               : 0;
}

static csv_cell trimmed(const char *start, const char *end) {
    while (start < end && blank_length(start))
        start += blank_length(start);
    csv_cell cell = {start, 0};
    for (const char *at = start; at < end;) {
        size_t blank = blank_length(at);
        at += blank ? blank : 1;
        if (!blank)
            cell.length = (size_t)(at - start);
    }
    return cell;
}

static csv_cell take_quoted_cell(csv_reader *reader) {
    const char *start = ++reader->next;
    while (*reader->next && (reader->next[0] != '"' || reader->next[1] == '"')) {
        reader->next += *reader->next == '"';
        advance(reader);
    }
    csv_cell cell = trimmed(start, reader->next);
    if (!*reader->next) {
        reader->problem = "a quotation mark is never closed; close it or remove it";
        return cell;
    }
    reader->next++;
    if (reader->delimiter != ' ')
        skip_padding(reader);
    if (!ends_cell(reader, *reader->next))
        reader->problem = "text follows a closing quotation mark; quote the whole cell";
    return cell;
}

static csv_cell take_cell(csv_reader *reader) {
    skip_padding(reader);
    if (*reader->next == '"')
        return take_quoted_cell(reader);
    const char *start = reader->next;
    while (!ends_cell(reader, *reader->next))
        reader->next++;
    return trimmed(start, reader->next);
}

static void add_cell(csv_reader *reader, csv_cell cell) {
    if (reader->count == reader->capacity) {
        size_t capacity = 2 * reader->capacity + 16;
        csv_cell *cells = realloc(reader->cells, capacity * sizeof *cells);
        if (!cells) {
            reader->problem = "not enough memory for its cells";
            return;
        }
        reader->cells = cells;
        reader->capacity = capacity;
    }
    reader->cells[reader->count++] = cell;
}

/* Spreadsheets write a failed formula as #N/A, #DIV/0!, #NAME? and the like. */
static bool is_formula_error(const char *text) {
    if (*text != '#')
        return false;
    size_t name = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return starts_with(text, "#N/A") || (name && (text[1 + name] == '!' || text[1 + name] == '?'));
}

static void split_line(csv_reader *reader) {
    reader->line = reader->next_line;
    const char *first = reader->next + strspn(reader->next, " \t");
    if (*first == '#' && !is_formula_error(first)) {
        reader->comment = first + 1;
    } else {
        add_cell(reader, take_cell(reader));
        while (!reader->problem && !ends_line(*reader->next)) {
            reader->next++;
            add_cell(reader, take_cell(reader));
        }
    }
    while (reader->count > 0 && reader->cells[reader->count - 1].length == 0)
        reader->count--;
    reader->next += strcspn(reader->next, "\r\n");
    if (*reader->next)
        advance(reader);
}

static void split_row(csv_reader *reader) {
    reader->count = 0;
    reader->problem = NULL;
    while (reader->count == 0 && !reader->problem && *reader->next)
        split_line(reader);
}

bool csv_next_row(csv_reader *reader) {
    split_row(reader);
    return !reader->problem || FAIL("%s:%zu: %s", reader->path, reader->line, reader->problem);
}

/* ---- Numbers ---- */

/* Takes a decimal point or a decimal comma, and "nan" and "inf". */
static bool parse_number(csv_cell cell, double *value) {
    char text[LONGEST_NUMBER + 1];
    if (cell.length == 0 || cell.length > LONGEST_NUMBER)
        return false;
    memcpy(text, cell.text, cell.length);
    text[cell.length] = '\0';
    char *start = text, *end;
    if (starts_with(text, MINUS_SIGN)) {
        start += strlen(MINUS_SIGN) - 1;
        *start = '-';
    }
    char *comma = strchr(start, ',');
    if (comma && comma > start && isdigit((unsigned char)comma[1]))
        *comma = '.';
    *value = strtod(start, &end);
    bool hexadecimal = strpbrk(start, "xX"), overflowed = isinf(*value) && strpbrk(start, DIGITS);
    return !*end && !hexadecimal && !overflowed;
}

bool csv_is_word(csv_cell cell, const char *word) {
    return cell.length == strlen(word) && strncasecmp(cell.text, word, cell.length) == 0;
}

/* East Asian keyboards type these. They are not read as numbers, but must not pass for words. */
static bool is_full_width_digit(const char *text) {
    size_t length = strlen(FULL_WIDTH_ZERO);
    return strncmp(text, FULL_WIDTH_ZERO, length) >= 0 &&
           strncmp(text, FULL_WIDTH_NINE, length) <= 0;
}

bool csv_is_value(csv_cell cell) {
    static const char *const missing[] = {"NA", "N/A", "null", "none", "-", "?"};
    for (size_t i = 0; i < sizeof missing / sizeof *missing; i++)
        if (csv_is_word(cell, missing[i]))
            return true;
    double value;
    if (parse_number(cell, &value) || (cell.length > 0 && is_formula_error(cell.text)))
        return true;
    /* A heading such as "axis 0" has a letter, of any script, before its first digit. */
    for (size_t i = 0; i < cell.length; i++) {
        unsigned char c = (unsigned char)cell.text[i];
        if (isalnum(c) || c > 127)
            return isdigit(c) || is_full_width_digit(cell.text + i);
    }
    return false;
}

bool csv_is_heading_row(const csv_reader *reader) {
    for (size_t i = 0; i < reader->count; i++)
        if (csv_is_value(reader->cells[i]))
            return false;
    return true;
}

size_t csv_first_filled(const csv_reader *reader) {
    size_t column = 0;
    while (reader->cells[column].length == 0)
        column++;
    return column;
}

/* Whether the comma in a number could mark thousands, as in 12,345. */
static bool may_mark_thousands(csv_cell cell, const char *comma) {
    const char *digits = cell.text + strcspn(cell.text, DIGITS);
    return *digits != '0' && comma - digits <= 3 && cell.text + cell.length == comma + 4 &&
           strspn(comma + 1, DIGITS) == 3;
}

static void note_decimal_mark(csv_reader *reader, csv_cell cell) {
    const char *comma = memchr(cell.text, ',', cell.length);
    if (comma && !reader->comma_line)
        reader->comma_line = reader->line;
    if (!reader->point_line && memchr(cell.text, '.', cell.length))
        reader->point_line = reader->line;
    /* Spreadsheets split by semicolons where the comma is the decimal mark. */
    if (comma && (reader->delimiter == ';' || !may_mark_thousands(cell, comma)))
        reader->comma_is_decimal = true;
}

bool csv_number(csv_reader *reader, size_t column, double *value) {
    if (column >= reader->count || reader->cells[column].length == 0)
        return FAIL("%s:%zu: column %zu is empty; give it a number, or nan", reader->path,
                    reader->line, column + 1);
    csv_cell cell = reader->cells[column];
    if (!parse_number(cell, value))
        return FAIL("%s:%zu: '%.*s' in column %zu is not a number; correct it, or start the line "
                    "with # to skip it",
                    reader->path, reader->line,
                    cell.length < LONGEST_QUOTATION ? (int)cell.length : LONGEST_QUOTATION,
                    cell.text, column + 1);
    note_decimal_mark(reader, cell);
    return true;
}

bool csv_check_decimals(const csv_reader *reader) {
    if (reader->comma_line && reader->point_line)
        return FAIL("%s:%zu: a number has a comma, and one on line %zu has a point; use one "
                    "decimal mark, and none for thousands",
                    reader->path, reader->comma_line, reader->point_line);
    return !reader->comma_line || reader->comma_is_decimal ||
           FAIL("%s:%zu: the comma in a number could mark decimals or thousands; use a decimal "
                "point, and no mark for thousands",
                reader->path, reader->comma_line);
}

/* ---- Opening ---- */

static bool convert_from_utf16(input_file *file) {
    size_t unread = file->size, room = 2 * file->size;
    char *text = calloc(room + 1, 1), *from = file->bytes, *to = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool opened = (intptr_t)converter != -1;
    bool ok = text && opened && iconv(converter, &from, &unread, &to, &room) != (size_t)-1;
    if (opened)
        iconv_close(converter);
    free(file->bytes);
    file->bytes = text;
    file->size = 2 * file->size - room;
    return ok || FAIL("%s: cannot decode it as UTF-16; save it as UTF-8", file->path);
}

static void restart(csv_reader *reader, const char *text, char delimiter) {
    reader->next = text;
    reader->next_line = 1;
    reader->comment = NULL;
    reader->delimiter = delimiter;
}

static size_t count_first_numbers(csv_reader *reader) {
    size_t numbers = 0;
    for (int row = 0; row < ROWS_TO_SNIFF; row++) {
        split_row(reader);
        double value;
        for (size_t i = 0; i < reader->count; i++)
            numbers += parse_number(reader->cells[i], &value);
    }
    return numbers;
}

/* The delimiter is the one that yields the most numbers. A tie goes to the earlier, so that
 * "1,5;2,5" is two numbers with decimal commas. */
static char sniff_delimiter(csv_reader *reader, const char *text) {
    char best = ',';
    size_t most = 0;
    for (const char *delimiter = "\t;|, "; *delimiter; delimiter++) {
        restart(reader, text, *delimiter);
        size_t numbers = count_first_numbers(reader);
        if (numbers > most) {
            most = numbers;
            best = *delimiter;
        }
    }
    return best;
}

bool csv_open(input_file *file, csv_reader *reader) {
    *reader = (csv_reader){.path = file->path};
    if (!input_load(file))
        return false;
    bool utf16 = starts_with(file->bytes, "\xFF\xFE") || starts_with(file->bytes, "\xFE\xFF");
    if (utf16 && !convert_from_utf16(file))
        return false;
    if (strlen(file->bytes) != file->size)
        return FAIL("%s: the file is not text; save it as CSV in UTF-8, or as .npy", file->path);
    const char *text = file->bytes + (starts_with(file->bytes, UTF8_BOM) ? strlen(UTF8_BOM) : 0);
    restart(reader, text, sniff_delimiter(reader, text));
    return true;
}

void csv_close(csv_reader *reader) { free(reader->cells); }

/* ---- Writing ---- */

static bool csv_can_hold(const write_target *target, const grid *values) {
    return values->array.rank == 1 ||
           FAIL("%s: CSV holds a list of values, and this is %d-D; write .npy", target->path,
                values->array.rank);
}

static bool write_csv(output_file *file, const write_target *target, const grid *values,
                      grid_feed *feed) {
    (void)target;
    (void)feed;
    FILE *stream = file->stream;
    const atx_array *array = &values->array;
    bool single = array->type == ATX_F32 || array->type == ATX_F16;
    for (int64_t row = 0; row < array->size[0] && !ferror(stream); row++) {
        for (int64_t channel = 0; channel < array->channels; channel++) {
            fputs(number_text(grid_value(values, row, channel), single).text, stream);
            fputc(channel + 1 < array->channels ? ',' : '\n', stream);
        }
    }
    return !ferror(stream);
}

static bool read_csv(input_file *file, const read_options *options, grid *values, payload *rest) {
    (void)options;
    (void)values;
    (void)rest;
    return FAIL("%s: the file is damaged or in an unknown format", file->path);
}

const file_format csv_format = {.name = "CSV",
                                .extensions = {".csv"},
                                .is_text = true,
                                .read = read_csv,
                                .can_hold = csv_can_hold,
                                .write = write_csv};
