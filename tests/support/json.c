/* A JSON reader that builds no tree. */
#include "support/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *skip_space(const char *at) { return at + strspn(at, " \t\r\n"); }

static const char *skip_string(const char *at) {
    for (at++; *at && *at != '"'; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at == '"');
}

/* Stops at the comma, colon or bracket that follows a value. */
static const char *skip_value(const char *at) {
    for (int depth = 0; *at && (depth > 0 || !strchr(",:]}", *at));) {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        at = *at == '"' ? skip_string(at) : at + 1;
    }
    return at;
}

const char *json_first(const char *array) {
    if (!array || (*array != '[' && *array != '{'))
        return NULL;
    const char *item = skip_space(array + 1);
    return *item == ']' || *item == '}' ? NULL : item;
}

const char *json_next(const char *item) {
    const char *end = item ? skip_value(item) : "";
    return *end == ',' || *end == ':' ? skip_space(end + 1) : NULL;
}

const char *json_member(const char *object, const char *name) {
    for (const char *key = json_first(object); key; key = json_next(json_next(key)))
        if (json_is(key, name))
            return json_next(key);
    return NULL;
}

bool json_is(const char *value, const char *string) {
    size_t length = strlen(string);
    return value && *value == '"' && strncmp(value + 1, string, length) == 0 &&
           value[length + 1] == '"';
}

bool json_is_true(const char *value) { return value && *value == 't'; }

double json_number(const char *value) { return value ? strtod(value, NULL) : NAN; }
