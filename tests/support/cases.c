#include "support/cases.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/json.h"

enum { MAX_FILE = 1 << 20 };

static char *read_cases(void) {
    const char *folder = getenv("ANYTEX_TEST_DATA");
    char path[4096];
    snprintf(path, sizeof path, "%s/cases.json", folder ? folder : "../shared/data");
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    char *text = allocate(MAX_FILE);
    CHECK(fread(text, 1, MAX_FILE - 1, file) < MAX_FILE - 1, "cases.json is too long");
    fclose(file);
    return text;
}

/* The file lists the fastest axis last. */
grid case_grid(const char *array, atx_type type) {
    int64_t size[ATX_MAX_RANK] = {0};
    int rank = 0;
    const char *shape = json_member(array, "shape");
    for (const char *item = json_first(shape); item; item = json_next(item))
        rank++;
    const char *item = json_first(shape);
    for (int axis = rank - 1; axis >= 0; axis--, item = json_next(item))
        size[axis] = (int64_t)json_number(item);
    grid g = grid_zeros(grid_shape(type, 1, rank, size));
    item = json_first(json_member(array, "data"));
    for (int64_t i = 0; i < grid_values(&g); i++, item = json_next(item))
        grid_set(&g, i, json_number(item));
    return g;
}

void for_published(const target *t, published_check *check, int in_scope) {
    char *text = read_cases();
    if (!text) {
        check_skip("shared", "ANYTEX_TEST_DATA does not name a folder with cases.json");
        return;
    }
    int checked = 0;
    for (const char *item = json_first(json_member(text, "cases")); item; item = json_next(item))
        checked += check(t, item);
    context_set("the whole file");
    CHECK(checked >= in_scope, "only %d cases were in scope", checked);
    free(text);
}
