/* The nearest name to a mistyped word. */
#include "usage/suggest.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST = 31, SHORTEST_PREFIX = 3 };

static bool same(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* Counts letters added, dropped and changed, and neighbours swapped. */
static size_t edits(const char *a, size_t m, const char *b, size_t n) {
    size_t d[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= m; i++)
        for (size_t j = 0; j <= n; j++) {
            d[i][j] = i + j;
            if (i > 0 && j > 0)
                d[i][j] = least(least(d[i - 1][j], d[i][j - 1]) + 1,
                                d[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                d[i][j] = least(d[i][j], d[i - 2][j - 2] + 1);
        }
    return d[m][n];
}

/* Whether a is b after "no-": near in spelling, and the opposite in meaning. */
static bool is_negated(const char *a, size_t m, const char *b, size_t n) {
    return m == n + 3 && strncmp(a, "no-", 3) == 0 && strncmp(a + 3, b, n) == 0;
}

suggestion suggest_for(const char *word, size_t length) {
    const size_t dashes = least(strspn(word, "-"), length);
    length = least(length - dashes, LONGEST);
    return (suggestion){word + dashes, length, NULL, (length + 1) / 3 + 1};
}

void suggest_consider(suggestion *near, const char *name) {
    const char *bare = name + strspn(name, "-");
    if (is_negated(bare, strlen(bare), near->word, near->length) ||
        is_negated(near->word, near->length, bare, strlen(bare)))
        return;
    size_t distance = edits(near->word, near->length, bare, least(strlen(bare), LONGEST));
    if (near->length >= SHORTEST_PREFIX && strncasecmp(bare, near->word, near->length) == 0)
        distance = least(distance, 1);
    if (distance < near->distance) {
        near->distance = distance;
        near->best = name;
    }
}

phrase suggest_text(const suggestion *near) {
    phrase text = {""};
    if (near->best)
        phrase_add(&text, "did you mean %s? If not, ", near->best);
    return text;
}
