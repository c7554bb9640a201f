/* Rewords the library's errors, by the spans that it marks in them. */
#include "base/library_error.h"

#include <anytex/anytex.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static void add(library_message *out, const char *text, size_t length) {
    const size_t used = strlen(out->text);
    snprintf(out->text + used, sizeof out->text - used, "%.*s", (int)length, text);
}

static void add_text(library_message *out, const char *text) { add(out, text, strlen(text)); }

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Adds the command's word for the C name at `name`, and returns the end of that name. A sampler's
 * fields are named as the options are, and the calls as the commands. */
static const char *add_name(library_message *out, const char *name, int prefix) {
    const char *word = name + prefix, *end = word + strspn(word, "abcdefghijklmnopqrstuvwxyz_");
    if (starts_with(name, "options.antialias")) { /* also on by default, with no option given */
        add_text(out, "antialiasing");
        return end;
    }
    add_text(out, starts_with(name, "atx_") ? "anytex " : "--");
    for (; word < end; word++)
        add(out, *word == '_' ? "-" : word, 1);
    return end;
}

/* Adds the words for a subscript, in place of it and its brackets. */
static void add_subscript(library_message *out, const atx_span *span, const char *digits) {
    if (span->kind == ATX_SPAN_AXIS && span->value < 3) {
        add_text(out, " for ");
        add(out, &"xyz"[span->value], 1);
    } else {
        add_text(out, span->kind == ATX_SPAN_AXIS ? " for axis " : " at index ");
        add(out, digits, (size_t)span->length);
    }
}

library_message library_error(void) {
    const atx_error_details *details = atx_last_error_details();
    const char *message = atx_last_error(), *rest = message;
    library_message out = {""};
    if (starts_with(message, "map.formula")) /* a map's fields have no spans */
        rest = add_name(&out, message, strlen("map."));
    for (const atx_span *span = details->span; span < details->span + details->span_count; span++) {
        const char *start = message + span->start;
        if (span->kind == ATX_SPAN_PREFIX && start >= rest) {
            add(&out, rest, (size_t)(start - rest));
            rest = add_name(&out, start, span->length);
        } else if (start > rest && start[-1] == '[' && start[span->length] == ']') {
            add(&out, rest, (size_t)(start - 1 - rest));
            add_subscript(&out, span, start);
            rest = start + span->length + 1;
        }
    }
    add_text(&out, rest);
    return out;
}
