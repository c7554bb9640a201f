/* Affine transforms in text files: a plain matrix here, and ITK's in itk.c. */
#include "job/transform.h"

#include "io/csv/csv.h"
#include "job/itk.h"

#include <math.h>
#include <string.h>

enum { SIDE = WORLD_AXES + 1, NUMBERS = SIDE * SIDE };

#define ADVICE "give 4 rows of 4 numbers, or an ITK text transform"

/* As Python and MATLAB print a matrix. */
static void blank_brackets(char *text) {
    for (; (text = strpbrk(text, "[]"));)
        *text = ' ';
}

static bool read_row(csv_reader *csv, double *numbers, size_t *count) {
    const size_t first = csv_first_filled(csv), width = csv->count - first;
    if (width % SIDE != 0)
        return FAIL("%s:%zu: the row has %zu number%s; " ADVICE, csv->path, csv->line, width,
                    plural((int64_t)width));
    if (*count + width > NUMBERS)
        return FAIL("%s:%zu: the matrix has more than %d numbers; " ADVICE, csv->path, csv->line,
                    NUMBERS);
    for (size_t column = first; column < csv->count; column++) {
        if (!csv_number(csv, column, &numbers[*count]))
            return false;
        if (!isfinite(numbers[(*count)++]))
            return FAIL("%s:%zu: column %zu is not finite", csv->path, csv->line, column + 1);
    }
    return true;
}

/* The last row may be left out, and titles may come before the first. */
static bool read_matrix(csv_reader *csv, affine *map) {
    double numbers[NUMBERS] = {[NUMBERS - 1] = 1};
    size_t count = 0;
    for (;;) {
        if (!csv_next_row(csv))
            return false;
        if (csv->count == 0)
            break;
        if ((count > 0 || !csv_is_heading_row(csv)) && !read_row(csv, numbers, &count))
            return false;
    }
    if (count < NUMBERS - SIDE)
        return FAIL("%s: the file has %zu numbers; " ADVICE, csv->path, count);
    const double *last = numbers + NUMBERS - SIDE;
    if (fabs(last[0]) + fabs(last[1]) + fabs(last[2]) + fabs(last[3] - 1) > 1e-6)
        return FAIL("%s: the last row is %g %g %g %g, and must be 0 0 0 1; if the matrix is "
                    "transposed, put the shift in the last column",
                    csv->path, last[0], last[1], last[2], last[3]);
    memcpy(map->m, numbers, sizeof map->m);
    return csv_check_decimals(csv);
}

static bool is_binary_itk(const input_file *file) {
    enum { MATLAB_NAME = 20 }; /* where the first variable's name starts */
    return strstr(file->head + MATLAB_NAME, "Transform") && memchr(file->head, 0, 4);
}

static bool read_file(input_file *file, csv_reader *csv, affine *map) {
    if (is_binary_itk(file) || memcmp(file->head, "\x89HDF", 4) == 0)
        return FAIL("%s: the transform is binary; save it as text (.tfm or .txt), as ANTs' "
                    "ConvertTransformFile does",
                    file->path);
    if (!csv_open(file, csv))
        return false;
    if (itk_is_transform(csv->next))
        return itk_read_transform(file->path, csv->next, map);
    blank_brackets(file->bytes);
    csv_close(csv);
    return csv_open(file, csv) && read_matrix(csv, map);
}

bool transform_read(const char *path, affine *map) {
    input_file file;
    csv_reader csv = {0};
    const bool ok = input_open(path, &file) && read_file(&file, &csv, map);
    csv_close(&csv);
    input_close(&file);
    return ok;
}
