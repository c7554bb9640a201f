/* The options of every command: their table, their parser and their help. */
#ifndef ANYTEX_CLI_OPTIONS_H
#define ANYTEX_CLI_OPTIONS_H

#include "report.h"

#include <stddef.h>

/* In the order of the help. */
typedef enum option_id {
    OPTION_SIZE,
    OPTION_SCALE,
    OPTION_ANTIALIAS,
    OPTION_ANISOTROPY,
    OPTION_NO_ANTIALIAS,
    OPTION_NO_PREMULTIPLY,
    OPTION_AFFINE,
    OPTION_PERSPECTIVE,
    OPTION_FIELD,
    OPTION_DISPLACEMENT,
    OPTION_FORMULA,
    OPTION_OUTPUT,
    OPTION_GRADIENT,
    OPTION_LOD,
    OPTION_VIEW,
    OPTION_MODE,
    OPTION_SPACING,
    OPTION_WINDOW,
    OPTION_LEVEL,
    OPTION_TYPE,
    OPTION_CHANNELS,
    OPTION_LAYERS,
    OPTION_ORDER,
    OPTION_SRGB,
    OPTION_COORDS,
    OPTION_ORIGIN,
    OPTION_STEP,
    OPTION_KNOTS,
    OPTION_FILTER,
    OPTION_KEYS_A,
    OPTION_ADDRESS,
    OPTION_BORDER,
    OPTION_NORMALIZE,
    OPTION_PRECISION,
    OPTION_DEVICE,
    OPTION_THREADS,
    OPTION_HELP,
    OPTION_COUNT
} option_id;

typedef uint64_t option_set;
#define OPTION_BIT(id) ((option_set)1 << (id))

enum { MAX_OPERANDS = 4 };

/* What a command takes. Every command takes --help. */
typedef struct syntax {
    const char *name;
    const char *operands[MAX_OPERANDS]; /* their names; all are required */
    option_set options;
    option_set required; /* those of its options that must be given */
    bool repeats;        /* the last operand may come any number of times */
} syntax;

typedef struct arguments {
    const char *operand[MAX_OPERANDS];
    int count; /* of operands; any beyond MAX_OPERANDS are counted but not kept */
    const char *value[OPTION_COUNT]; /* NULL if the option is absent, and "" for a flag */
} arguments;

/* Sorts the words after a command's name, which end in NULL, into operands and options. */
bool arguments_parse(const syntax *rules, char *const *words, arguments *args);

/* Such as "anytex warp IN OUT [OPTIONS]". */
phrase syntax_usage(const syntax *rules);
void syntax_print_options(const syntax *rules);

/* Such as "--size". */
const char *option_name(option_id id);

/* Each of these reads an option's value, and leaves its results alone if the option is absent.
 * A list is counted in full, and its first `capacity` items are stored. */
bool option_choice(const arguments *args, option_id id, int *choice);
bool option_choices(const arguments *args, option_id id, int *choices, int capacity, int *count);
bool option_numbers(const arguments *args, option_id id, double *numbers, int64_t capacity,
                    int64_t *count);
bool option_count(const arguments *args, option_id id, int32_t *count);
bool option_size(const arguments *args, option_id id, int64_t size[ATX_MAX_RANK], int32_t *rank);

#endif
