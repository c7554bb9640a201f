/* The table of every command's options. */
#ifndef ANYTEX_CLI_USAGE_OPTIONS_H
#define ANYTEX_CLI_USAGE_OPTIONS_H

#include "base/report.h"

/* In the order of the help. Two may share a name, if no command takes both. */
typedef enum option_id {
    OPTION_LIKE,
    OPTION_NEW_SPACING,
    OPTION_SIZE,
    OPTION_SCALE,
    OPTION_ANTIALIAS,
    OPTION_ANISOTROPY,
    OPTION_NO_ANTIALIAS,
    OPTION_ALPHA,
    OPTION_ROTATE,
    OPTION_AFFINE,
    OPTION_PERSPECTIVE,
    OPTION_FIELD,
    OPTION_DISPLACEMENT,
    OPTION_FORMULA,
    OPTION_TRANSFORM,
    OPTION_INVERSE_TRANSFORM,
    OPTION_WORLD_AFFINE,
    OPTION_INVERT,
    OPTION_WORLD_DISPLACEMENT,
    OPTION_WORLD,
    OPTION_LPS,
    OPTION_KEEP_COLUMNS,
    OPTION_JSON,
    OPTION_OUTPUT,
    OPTION_GRADIENT,
    OPTION_HESSIAN,
    OPTION_LOD,
    OPTION_VIEW,
    OPTION_MODE,
    OPTION_AT,
    OPTION_SPACING,
    OPTION_WINDOW,
    OPTION_LEVEL,
    OPTION_NAME,
    OPTION_BINDING,
    OPTION_SET,
    OPTION_SLICES,
    OPTION_COEFFICIENTS,
    OPTION_TYPE,
    OPTION_CHANNELS,
    OPTION_NO_CHANNELS,
    OPTION_LAYERS,
    OPTION_ORDER,
    OPTION_SRGB,
    OPTION_COORDS,
    OPTION_ORIGIN,
    OPTION_STEP,
    OPTION_KNOTS,
    OPTION_FILTER,
    OPTION_DEGREE,
    OPTION_ENDS,
    OPTION_LOBES,
    OPTION_KEYS_A,
    OPTION_MISSING,
    OPTION_NODATA,
    OPTION_ADDRESS,
    OPTION_BORDER,
    OPTION_NORMALIZE,
    OPTION_PRECISION,
    OPTION_RAW,
    OPTION_DELIMITER,
    OPTION_SKIP_ROWS,
    OPTION_ALLOW_OUTSIDE,
    OPTION_MAX_MEMORY,
    OPTION_FORMAT,
    OPTION_QUALITY,
    OPTION_ENCODING,
    OPTION_NIFTI2,
    OPTION_BIGTIFF,
    OPTION_DEVICE,
    OPTION_THREADS,
    OPTION_HELP,
    OPTION_COUNT
} option_id;

/* A list that ends in OPTION_COUNT, or NULL for none. */
typedef const option_id *option_set;
#define OPTIONS(...) ((const option_id[]){__VA_ARGS__, OPTION_COUNT})

bool option_set_has(option_set set, option_id id);

enum { ALPHA_WEIGHTED, ALPHA_STRAIGHT };

typedef struct option {
    const char *name;
    const char *value; /* what the help calls its value; NULL for a flag */
    const char *help;
    const char *alias;
    const char *(*choice_name)(int); /* the names on offer, for an option that takes one */
    const char *(*objection)(int);   /* why a name is not on offer, or NULL if it is */
    int first_choice;
    bool takes_auto; /* in its list of numbers, "auto" stands for NaN */
    bool takes_unit; /* its numbers are millimetres, unless a unit of length follows */
    bool takes_file;
    bool repeats;
    const char *(*advice)(const char *word); /* for a word that names no choice; it may give NULL */
} option;

extern const option option_table[OPTION_COUNT];

/* Such as "--size". */
const char *option_name(option_id id);

/* Such as "-o, --output OUT". */
phrase option_label(option_id id);

/* For an option that takes a name: why one is not on offer, or NULL; and all that are. */
const char *option_objection(option_id id, int choice);
phrase option_choice_list(option_id id, const char *gap);

#endif
