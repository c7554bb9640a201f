#include "glsl/compact.h"

#include <stdbool.h>
#include <string.h>

#define MARKS "(){}[],;?:=<>!&|+-*/%~\n"

/* Without a space, two words would be one, and so might two operators. */
static bool needs_space(char before, char after) {
    if (!strchr(MARKS, before) && !strchr(MARKS, after))
        return true;
    return before == after && strchr("+-", before);
}

void atx_glsl_compact(char *source) {
    char *to = strchr(source, ';') + 1;
    for (const char *from = to; *from; from++) {
        if (from[0] == '/' && from[1] == '/')
            from += strcspn(from, "\n");
        const bool is_spare = *from == ' '    ? !needs_space(to[-1], from[1])
                              : *from == '\n' ? to[-1] == '\n'
                                              : false;
        if (!is_spare)
            *to++ = *from;
    }
    *to = '\0';
}
