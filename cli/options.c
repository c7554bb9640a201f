/* The options of every command: their table, their parser and their help. */
#include "options.h"

#include "render/render.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LIST_SEPARATORS " \t\r\n,;"

typedef struct option {
    const char *name;
    const char *value; /* what the help calls its value; NULL for a flag */
    const char *help;
    const char *alias;
    const char *(*choice_name)(int); /* the library's names, for an option that takes one */
    const char *(*objection)(int);   /* why a name is not on offer, or NULL if it is */
    int first_choice;
    bool takes_auto; /* in its list of numbers, "auto" stands for NaN */
} option;

static const char *objection_to_type(atx_type type) {
    bool packed = atx_format_channels(type, ATX_AS_STORED) > 0;
    return packed || type == ATX_BF16 ? "is a type that no file holds" : NULL;
}

static const option options[OPTION_COUNT] = {
    [OPTION_SIZE] = {"--size", "WxH[xD]", .help = "the output's size"},
    [OPTION_SCALE] = {"--scale", "F[,F...]",
                      .help = "the output's size over the input's, for all axes or for each"},
    [OPTION_ANTIALIAS] = {"--antialias",
                          .help = "average over each output texel's footprint in the input"},
    [OPTION_ANISOTROPY] = {"--anisotropy", "N",
                           .help = "the most samples along a footprint, 1 to 64 (default 16);\n"
                                   "it implies --antialias"},
    [OPTION_NO_ANTIALIAS] = {"--no-antialias",
                             .help = "keep the filter at its own width when reducing"},
    [OPTION_NO_PREMULTIPLY] = {"--no-premultiply",
                               .help = "filter a PNG's colour without weighting it by alpha"},
    [OPTION_AFFINE] = {"--affine", "MATRIX",
                       .help = "rank x (rank+1) numbers, row by row, from output to input"},
    [OPTION_PERSPECTIVE] = {"--perspective", "MATRIX",
                            .help = "(rank+1) x (rank+1) numbers, likewise"},
    [OPTION_FIELD] = {"--field", "FILE",
                      .help = "input positions: an .npy of shape ([D,] H, W, rank), x first"},
    [OPTION_DISPLACEMENT] = {"--displacement", "FILE",
                             .help = "offsets d, likewise: p + d(p), or A(p + d(p)) with a matrix"},
    [OPTION_FORMULA] = {"--formula", "TEXT",
                        .help = "an expression per axis in u v w (0 to 1), x y z and W H D;\n"
                                "its result is normalized unless --coords is given"},
    [OPTION_OUTPUT] = {"--output", "OUT", .help = "the file to write", .alias = "-o"},
    [OPTION_GRADIENT] = {"--gradient",
                         .help = "after the values, each channel's slope along each axis"},
    [OPTION_LOD] = {"--lod", "L",
                    .help = "read the input halved L times; a fraction blends two levels"},
    [OPTION_VIEW] = {"--view", "AZIMUTH,ELEVATION",
                     .help = "where the viewer stands, in degrees: 0,0 is on +y, 90,0 on +x,\n"
                             "and 0,90 on +z (default 35,15, or facing a thin slab)"},
    [OPTION_MODE] = {"--mode", "MODE",
                     .help = "a shaded cloud (the default), each ray's maximum, or a surface",
                     .choice_name = render_mode_name},
    [OPTION_SPACING] = {"--spacing", "X,Y,Z",
                        .help = "the size of the first input's texels (default 1,1,1);\n"
                                "a negative one flips its axis"},
    [OPTION_WINDOW] = {"--window", "LOW,HIGH[,...]",
                       .help = "the values that are clear and at full strength, for all inputs\n"
                               "or for each; auto (the default) chooses from the data",
                       .takes_auto = true},
    [OPTION_LEVEL] = {"--level", "V[,V...]",
                      .help = "the value of the surface under --mode iso, likewise",
                      .takes_auto = true},
    [OPTION_TYPE] = {"--type", "TYPE", .help = "the type of the result",
                     .choice_name = atx_type_name, .objection = objection_to_type},
    [OPTION_CHANNELS] = {"--channels", .help = "an .npy input's last axis is the channels, not x"},
    [OPTION_LAYERS] = {"--layers",
                       .help = "the input's slowest axis counts layers, which are not blended"},
    [OPTION_ORDER] = {"--order", "ORDER",
                      .help = "what the input's channels are; the result is RGBA",
                      .choice_name = atx_order_name, .first_choice = ATX_ORDER_R},
    [OPTION_SRGB] = {"--srgb",
                     .help = "8-bit values, in and out, are sRGB, filtered as linear light"},
    [OPTION_COORDS] = {"--coords", "KIND", .help = "the kind of coordinates (default index)",
                       .choice_name = atx_coords_name, .first_choice = ATX_TEXEL},
    [OPTION_ORIGIN] = {"--origin", "X[,Y...]",
                       .help = "the grid coordinate of the first texel's centre, for all axes\n"
                               "or for each (default 0)"},
    [OPTION_STEP] = {"--step", "X[,Y...]",
                     .help = "the distance to the next texel, likewise (default 1)"},
    [OPTION_KNOTS] = {"--knots", "FILE[,FILE...]",
                      .help = "each texel's grid coordinate, as CSV or .npy, for all axes\n"
                              "or for each; - leaves an axis to --origin and --step"},
    [OPTION_FILTER] = {"--filter", "FILTER",
                       .help = "how texels are blended (default linear); area and lanczos\n"
                               "are for resize only",
                       .choice_name = atx_filter_name},
    [OPTION_KEYS_A] = {"--keys-a", "A",
                       .help = "the parameter of the keys filter (default -0.5; OpenCV and\n"
                               "PyTorch use -0.75)"},
    [OPTION_ADDRESS] = {"--address", "MODE[,MODE...]",
                        .help = "what lies outside, for all axes or for each (default clamp)",
                        .choice_name = atx_address_name},
    [OPTION_BORDER] = {"--border", "V[,V...]",
                       .help = "the value outside under border and fill, for all channels\n"
                               "or for each (default 0)"},
    [OPTION_NORMALIZE] = {"--normalize",
                          .help = "8- and 16-bit integers, in and out, stand for 0 to 1\n"
                                  "(-1 to 1 if signed)"},
    [OPTION_PRECISION] = {"--precision", "PRECISION",
                          .help = "full (the default) gives the same bits on every device; fast\n"
                                  "is the quickest; texture-unit, for warp and sample, gives the\n"
                                  "bits of an H100's texture unit on every device",
                          .choice_name = atx_precision_name},
    [OPTION_DEVICE] = {"--device", "DEVICE",
                       .help = "a name from 'anytex devices', or auto (the default, but\n"
                               "selftest takes every device)"},
    [OPTION_THREADS] = {"--threads", "N", .help = "use at most this many CPU threads"},
    [OPTION_HELP] = {"--help", .help = "print this help", .alias = "-h"},
};

const char *option_name(option_id id) { return options[id].name; }

static bool takes(const syntax *rules, option_id id) {
    return id == OPTION_HELP || rules->options & OPTION_BIT(id);
}

static const char *short_name(const option *entry) {
    return entry->alias ? entry->alias : entry->name;
}

/* ---- Help ---- */

enum { HELP_INDENT = 28, HELP_WIDTH = 90 };

static const char *objection_to(const option *entry, int choice) {
    return entry->objection ? entry->objection(choice) : NULL;
}

static phrase choice_list(const option *entry) {
    phrase list = {""};
    for (int choice = entry->first_choice; entry->choice_name(choice); choice++)
        if (!objection_to(entry, choice))
            phrase_add(&list, "%s%s", list.text[0] ? ", " : "", entry->choice_name(choice));
    return list;
}

/* Prints `text` in the right-hand column, breaking it at newlines and where it is too long. */
static void print_columns(const char *label, const char *text) {
    for (; *text; label = "") {
        size_t length = strcspn(text, "\n");
        if (length > HELP_WIDTH - HELP_INDENT)
            for (length = HELP_WIDTH - HELP_INDENT; text[length] != ' ';)
                length--;
        printf("  %-*s%.*s\n", HELP_INDENT - 2, label, (int)length, text);
        text += length + (text[length] != '\0');
    }
}

void syntax_print_options(const syntax *rules) {
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        const option *entry = &options[id];
        if (!takes(rules, id))
            continue;
        phrase label = {""};
        if (entry->alias)
            phrase_add(&label, "%s, ", entry->alias);
        phrase_add(&label, "%s %s", entry->name, entry->value ? entry->value : "");
        print_columns(label.text, entry->help);
        if (entry->choice_name) {
            phrase choices = {""};
            phrase_add(&choices, "one of: %s", choice_list(entry).text);
            print_columns("", choices.text);
        }
    }
}

phrase syntax_usage(const syntax *rules) {
    phrase usage = {""};
    phrase_add(&usage, "anytex %s", rules->name);
    for (int i = 0; i < MAX_OPERANDS && rules->operands[i]; i++)
        phrase_add(&usage, " %s", rules->operands[i]);
    if (rules->repeats)
        phrase_add(&usage, "...");
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (rules->required & OPTION_BIT(id))
            phrase_add(&usage, " %s %s", short_name(&options[id]), options[id].value);
    if (rules->options)
        phrase_add(&usage, " [OPTIONS]");
    return usage;
}

/* ---- Words into operands and options ---- */

static bool is_named(const char *name, const char *word, size_t length) {
    return name && strlen(name) == length && strncmp(name, word, length) == 0;
}

/* Takes "--name", "--name=value" or "--name value" from the front of the words. A value may start
 * with one minus, as a number or a formula does. */
static bool take_option(const syntax *rules, char *const **words, arguments *args) {
    const char *word = *(*words)++;
    size_t length = strcspn(word, "=");
    option_id id = 0;
    while (id < OPTION_COUNT && !is_named(options[id].name, word, length) &&
           !is_named(options[id].alias, word, length))
        id++;
    if (id == OPTION_COUNT || !takes(rules, id))
        return FAIL("%s has no option %.*s; see 'anytex %s --help'", rules->name, (int)length, word,
                    rules->name);
    const option *entry = &options[id];
    if (args->value[id])
        return FAIL("%s is given twice; give it once", entry->name);
    const char *value = word[length] ? word + length + 1 : NULL;
    if (!entry->value) {
        args->value[id] = "";
        return !value || FAIL("%s takes no value; remove '=%s'", entry->name, value);
    }
    if (!value && **words && strncmp(**words, "--", 2) != 0)
        value = *(*words)++;
    args->value[id] = value;
    return (value && *value) ||
           FAIL("%s needs a value: %s %s", entry->name, entry->name, entry->value);
}

static bool names_operand(const syntax *rules, int index) {
    return index < MAX_OPERANDS && rules->operands[index];
}

static bool check_complete(const syntax *rules, const arguments *args) {
    const char *missing = names_operand(rules, args->count) ? rules->operands[args->count] : NULL;
    for (option_id id = 0; !missing && id < OPTION_COUNT; id++)
        if (rules->required & OPTION_BIT(id) && !args->value[id])
            missing = short_name(&options[id]);
    return !missing || FAIL("%s is missing; usage: %s", missing, syntax_usage(rules).text);
}

bool arguments_parse(const syntax *rules, char *const *words, arguments *args) {
    *args = (arguments){0};
    bool options_ended = false;
    while (*words && !args->value[OPTION_HELP]) {
        const char *word = *words;
        if (!options_ended && strcmp(word, "--") == 0) {
            options_ended = true;
            words++;
        } else if (!options_ended && word[0] == '-' && word[1]) {
            if (!take_option(rules, &words, args))
                return false;
        } else if (rules->repeats || names_operand(rules, args->count)) {
            if (args->count < MAX_OPERANDS)
                args->operand[args->count] = word;
            args->count++;
            words++;
        } else {
            return FAIL("unexpected argument '%s' (quote a value that has spaces); usage: %s", word,
                        syntax_usage(rules).text);
        }
    }
    return args->value[OPTION_HELP] || check_complete(rules, args);
}

/* ---- Values ---- */

/* Moves `text` to the next item of a list, and returns the item's length, or 0 at the end. */
static size_t next_item(const char **text) {
    *text += strspn(*text, LIST_SEPARATORS);
    return strcspn(*text, LIST_SEPARATORS);
}

static bool parse_choice(const option *entry, const char *text, size_t length, int *choice) {
    for (*choice = entry->first_choice; entry->choice_name(*choice); ++*choice) {
        const char *name = entry->choice_name(*choice);
        if (strlen(name) == length && strncasecmp(name, text, length) == 0)
            return !objection_to(entry, *choice) ||
                   FAIL("%s: %s %s; use one of %s", entry->name, name, objection_to(entry, *choice),
                        choice_list(entry).text);
    }
    return FAIL("%s: '%.*s' is unknown; use one of %s", entry->name, (int)length, text,
                choice_list(entry).text);
}

bool option_choice(const arguments *args, option_id id, int *choice) {
    const char *text = args->value[id];
    return !text || parse_choice(&options[id], text, strlen(text), choice);
}

bool option_choices(const arguments *args, option_id id, int *choices, int capacity, int *count) {
    const char *text = args->value[id];
    if (!text)
        return true;
    *count = 0;
    for (size_t length; (length = next_item(&text)) > 0; text += length, ++*count) {
        int choice;
        if (!parse_choice(&options[id], text, length, &choice))
            return false;
        if (*count < capacity)
            choices[*count] = choice;
    }
    return true;
}

bool option_numbers(const arguments *args, option_id id, double *numbers, int64_t capacity,
                    int64_t *count) {
    const char *text = args->value[id];
    if (!text)
        return true;
    *count = 0;
    for (size_t length; (length = next_item(&text)) > 0; text += length, ++*count) {
        char *end;
        double number = strtod(text, &end);
        if (options[id].takes_auto && is_named("auto", text, length))
            number = NAN;
        else if (end != text + length)
            return FAIL("%s: '%.*s' is not a number; give numbers split by spaces, commas or "
                        "semicolons",
                        options[id].name, (int)length, text);
        if (*count < capacity)
            numbers[*count] = number;
    }
    return true;
}

/* Reads a whole number from 1 to `most` and moves past it, or returns 0. */
static int64_t take_count(const char **text, int64_t most) {
    if (!isdigit((unsigned char)**text))
        return 0;
    char *end;
    int64_t count = strtoll(*text, &end, 10);
    *text = end;
    return count <= most ? count : 0;
}

bool option_count(const arguments *args, option_id id, int32_t *count) {
    const char *text = args->value[id];
    if (!text)
        return true;
    *count = (int32_t)take_count(&text, INT32_MAX);
    return (*count > 0 && !*text) || FAIL("%s: '%s' is not a count; give a whole number from 1 up",
                                          options[id].name, args->value[id]);
}

bool option_size(const arguments *args, option_id id, int64_t size[ATX_MAX_RANK], int32_t *rank) {
    const char *text = args->value[id];
    if (!text)
        return true;
    for (*rank = 1; *rank <= ATX_MAX_RANK; ++*rank, text++) {
        size[*rank - 1] = take_count(&text, ATX_MAX_SIZE);
        if (size[*rank - 1] > 0 && !*text)
            return true;
        if (size[*rank - 1] == 0 || (*text != 'x' && *text != 'X'))
            break;
    }
    return FAIL("%s: '%s' is not a size; give whole numbers from 1 to %d, as in 640x480",
                options[id].name, args->value[id], ATX_MAX_SIZE);
}
