/* Decodes a CSV file, finds its delimiter, and splits it into rows and cells. */
#include "io/csv/csv.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>

#define NO_BREAK_SPACE "\xC2\xA0"

enum { ROWS_TO_SNIFF = 100, MOST_TITLES = 30 };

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
    csv_cell cell = {.text = start};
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
    cell.is_quoted = true;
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

static void split_line(csv_reader *reader) {
    reader->line = reader->next_line;
    const char *first = reader->next + strspn(reader->next, " \t");
    reader->is_tagged = *first == '#' && !csv_is_formula_error(first);
    if (reader->is_tagged && !(reader->keeps_tags && isalnum((unsigned char)first[1]))) {
        reader->comment = first + 1;
    } else {
        add_cell(reader, take_cell(reader));
        while (!reader->problem && !ends_line(*reader->next)) {
            reader->next++;
            add_cell(reader, take_cell(reader));
        }
    }
    reader->width = reader->count;
    const bool has_cells = reader->count > 1 || (reader->count == 1 && reader->cells[0].is_quoted);
    while (reader->count > 0 && reader->cells[reader->count - 1].length == 0)
        reader->count--;
    if (has_cells && reader->count == 0)
        reader->empty_line = reader->line;
    reader->next += strcspn(reader->next, "\r\n");
    if (*reader->next)
        advance(reader);
}

void csv_split_row(csv_reader *reader) {
    reader->count = reader->empty_line = 0;
    reader->problem = NULL;
    reader->start = reader->next;
    reader->start_line = reader->next_line;
    while (reader->count == 0 && !reader->problem && *reader->next)
        split_line(reader);
}

bool csv_next_row(csv_reader *reader) {
    csv_split_row(reader);
    return !reader->problem || FAIL("%s:%zu: %s", reader->path, reader->line, reader->problem);
}

csv_cell csv_untrimmed(const csv_reader *reader, csv_cell cell) {
    if (reader->delimiter == ' ')
        return cell;
    for (; cell.text > reader->start && cell.text[-1] == ' '; cell.text--)
        cell.length++;
    cell.length += strspn(cell.text + cell.length, " ");
    return cell;
}

/* ---- Titles ---- */

/* A row that holds two numbers may be data, and so may one that holds nothing but a number. */
static bool may_be_title(const csv_reader *reader) {
    size_t numbers = 0, filled = 0;
    csv_numeral number;
    for (size_t i = 0; i < reader->count; i++) {
        numbers += csv_parse_number(reader->cells[i], &number);
        filled += reader->cells[i].length > 0;
    }
    return numbers < 2 && numbers < filled;
}

static size_t column_named(const csv_reader *reader, const char *name) {
    size_t column = 0;
    while (column < reader->count && !csv_is_word(reader->cells[column], name))
        column++;
    return column;
}

bool csv_names_x_and_y(const csv_reader *reader) {
    return column_named(reader, "x") < reader->count && column_named(reader, "y") < reader->count;
}

static bool has_number(const csv_reader *reader, size_t column) {
    csv_numeral number;
    return column < reader->count && csv_parse_number(reader->cells[column], &number);
}

/* Above a header that names x and y, only a row with numbers in both columns may be a point. */
static bool skip_to_named_header(csv_reader *reader) {
    const char *start = reader->next;
    int titles = 0;
    for (csv_split_row(reader); !csv_names_x_and_y(reader); csv_split_row(reader))
        if (++titles == MOST_TITLES)
            return false;
    const size_t x = column_named(reader, "x"), y = column_named(reader, "y"),
                 width = reader->count;
    reader->next = start;
    reader->next_line = 1;
    for (; titles > 0; titles--) {
        csv_split_row(reader);
        if (has_number(reader, x) && has_number(reader, y) && reader->count >= width)
            return false;
    }
    return true;
}

void csv_skip_titles(csv_reader *reader) {
    const char *start = reader->next;
    size_t line = reader->next_line, widest = 0;
    if (skip_to_named_header(reader))
        return;
    reader->next = start;
    reader->next_line = line;
    for (int row = 0; row < MOST_TITLES; row++) {
        csv_split_row(reader);
        if (reader->count == 0 || reader->problem)
            break;
        if (!csv_is_heading_row(reader)) {
            if (!may_be_title(reader))
                break;
            widest = reader->count > widest ? reader->count : widest;
        } else if (widest > 0 && reader->count > widest) {
            start = reader->start;
            line = reader->start_line;
            widest = 0;
        }
    }
    reader->next = start;
    reader->next_line = line;
    reader->comment = NULL;
    reader->count = 0;
}

/* ---- Opening ---- */

/* Leaves the file as it is, unless all of it is in that encoding. */
static bool recode(input_file *file, const char *encoding) {
    const size_t capacity = 3 * file->size;
    size_t unread = file->size, room = capacity;
    char *text = calloc(room + 1, 1), *from = file->bytes, *to = text;
    iconv_t converter = iconv_open("UTF-8", encoding);
    const bool opened = (intptr_t)converter != -1;
    const bool ok = text && opened && iconv(converter, &from, &unread, &to, &room) != (size_t)-1;
    if (opened)
        iconv_close(converter);
    free(ok ? file->bytes : text);
    if (ok) {
        file->bytes = text;
        file->size = capacity - room;
    }
    return ok;
}

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* Excel's plain "CSV" is in the system's code page, which is most often this one. */
static bool decode(input_file *file) {
    if (starts_with(file->bytes, "\xFF\xFE") || starts_with(file->bytes, "\xFE\xFF"))
        return recode(file, "UTF-16") ||
               FAIL("%s: cannot decode it as UTF-16; save it as UTF-8", file->path);
    if (!is_ascii(file->bytes) && !recode(file, "UTF-8"))
        (void)recode(file, "WINDOWS-1252");
    return true;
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
        csv_split_row(reader);
        csv_numeral value;
        if (csv_names_x_and_y(reader))
            return SIZE_MAX;
        for (size_t i = 0; i < reader->count; i++)
            numbers += csv_parse_number(reader->cells[i], &value);
    }
    return numbers;
}

/* The delimiter is the one that yields a header of x and y, or else the most numbers. A tie goes to
 * the earlier, so that "1,5;2,5" is two numbers with decimal commas. */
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
    if (!input_load(file) || !decode(file))
        return false;
    if (strlen(file->bytes) != file->size)
        return FAIL("%s: the file is not text; save it as CSV in UTF-8, or as .npy", file->path);
    const char *text = file->bytes + (starts_with(file->bytes, UTF8_BOM) ? strlen(UTF8_BOM) : 0);
    restart(reader, text, sniff_delimiter(reader, text));
    return true;
}

void csv_close(csv_reader *reader) { free(reader->cells); }
