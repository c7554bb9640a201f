/* Walks trusted JSON in place. A value is a pointer to its first character, and each function takes
 * NULL for a value that is missing. */
#ifndef TESTS_JSON_H
#define TESTS_JSON_H

#include <stdbool.h>

const char *json_member(const char *object, const char *name);
/* An array's first item, and the one after an item. */
const char *json_first(const char *array);
const char *json_next(const char *item);

bool json_is(const char *value, const char *string);
bool json_is_true(const char *value);
/* NaN if the value is missing. */
double json_number(const char *value);

#endif
