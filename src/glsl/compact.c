#include "glsl/compact.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define MARKS "(){}[],;?:=<>!&|+-*/%~\n"
#define WORD "abcdefghijklmnopqrstuvwxyz0123456789_"
#define SHORTEST_WORD 3 /* which is longer than any number that stands for one */
#define LONGEST_WORD 48

/* Without a space, two words would be one, and so might two operators. */
static bool needs_space(char before, char after) {
    if (!strchr(MARKS, before) && !strchr(MARKS, after))
        return true;
    return before == after && strchr("+-", before);
}

static void drop_spaces(char *source) {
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

static bool is_public(const char *word, size_t length) {
    static const char *const words[] = {"texels", "fetch", "gradient"};
    bool is_listed = false;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        is_listed |= strlen(words[i]) == length && strncmp(words[i], word, length) == 0;
    return is_listed;
}

/* The next word after `name` and an underscore that starts with a letter, or NULL. */
static char *next_word(char *from, const char *name) {
    const size_t length = strlen(name);
    for (; (from = strstr(from, name)); from++)
        if (!strchr(WORD, from[-1]) && from[length] == '_' && from[length + 1] >= 'a')
            return from + length + 1;
    return NULL;
}

static void shorten_names(char *source, const char *name) {
    int count = 0;
    for (char *first = source; (first = next_word(first, name));) {
        char word[LONGEST_WORD] = "", number[LONGEST_WORD];
        const size_t length = strspn(first, WORD);
        const size_t digits = (size_t)snprintf(number, sizeof number, "%d", count);
        if (is_public(first, length) || length < SHORTEST_WORD || length >= sizeof word)
            continue;
        memcpy(word, first, length);
        for (char *at = first; at; at = next_word(at, name)) {
            if (strspn(at, WORD) != length || strncmp(at, word, length) != 0)
                continue;
            memmove(at + digits, at + length, strlen(at + length) + 1);
            memcpy(at, number, digits);
        }
        count++;
    }
}

void atx_glsl_compact(char *source, const char *name) {
    drop_spaces(source);
    shorten_names(strchr(source, ';'), name);
}
