/* The table of every command's options. */
#include "usage/options.h"

#include "io/format.h"
#include "render/render.h"

#include <strings.h>

#define NAME_AT(names, i) ((size_t)(i) < sizeof(names) / sizeof *(names) ? (names)[i] : NULL)

static const char *alpha_name(int rule) {
    static const char *const names[] = {
        [ALPHA_WEIGHTED] = "weighted", [ALPHA_STRAIGHT] = "straight"};
    return NAME_AT(names, rule);
}

static const char *encoding_name(int encoding) {
    static const char *const names[] = {[ENCODING_RAW] = "raw",
                                        [ENCODING_GZIP] = "gzip",
                                        [ENCODING_BZIP2] = "bzip2",
                                        [ENCODING_ASCII] = "ascii",
                                        [ENCODING_HEX] = "hex"};
    return NAME_AT(names, encoding);
}

/* Every extension of every format, less its dot. */
static const char *format_name(int number) {
    for (const file_format *const *format = file_formats; *format; format++)
        for (int i = 0; i < MAX_EXTENSIONS && (*format)->extensions[i]; i++)
            if (number-- == 0)
                return (*format)->extensions[i] + 1;
    return NULL;
}

static const char *objection_to_type(atx_type type) {
    bool packed = atx_format_channels(type, ATX_ORDER_STORED) > 0;
    return packed || type == ATX_BF16 ? "is a type that no file holds" : NULL;
}

/* Each tool has its own idea of which cubic is meant. */
static const char *advice_on_filter(const char *word) {
    return strcasecmp(word, "cubic") == 0 || strcasecmp(word, "bicubic") == 0 ||
                   strcasecmp(word, "tricubic") == 0
               ? "spline passes through the texels and is the most accurate, as SciPy's order 3 "
                 "and ITK's B-spline; catmull-rom passes through them and reads only its "
                 "neighbours, as Pillow's bicubic; keys with --keys-a -0.75 is sharper, as in "
                 "OpenCV and PyTorch; bspline smooths, and never overshoots"
               : NULL;
}

const option option_table[OPTION_COUNT] = {
    [OPTION_LIKE] = {"--like", "REF", .help = "take the output's grid from this file",
                     .takes_file = true},
    [OPTION_NEW_SPACING] = {"--spacing", "MM[,MM...]",
                            .help = "the size of the output's texels, for all axes or for each; a "
                                    "unit may follow, as in 0.5um",
                            .takes_unit = true},
    [OPTION_SIZE] = {"--size", "WxH[xD]", .help = "the output's size"},
    [OPTION_SCALE] = {"--scale", "F[,F...]",
                      .help = "the output's size over the input's, for all axes or for each"},
    [OPTION_ANTIALIAS] = {"--antialias",
                          .help = "average over each output texel's footprint in the input"},
    [OPTION_ANISOTROPY] = {"--anisotropy", "N",
                           .help =
                               "a quicker --antialias, by mip levels; a lower N blurs a slanted "
                               "view more, and N is from 1 to 64"},
    [OPTION_NO_ANTIALIAS] = {"--no-antialias",
                             .help = "take point samples, even where the output is coarser"},
    [OPTION_ALPHA] = {"--alpha", "RULE",
                      .help = "whether colour is weighted by alpha, so that hidden colour leaves "
                              "no fringe; it is by default, in a file that marks its alpha",
                      .choice_name = alpha_name},
    [OPTION_ROTATE] = {"--rotate", "DEGREES",
                       .help = "turn anticlockwise as displayed, about the centre"},
    [OPTION_AFFINE] = {"--affine", "MATRIX",
                       .help = "rank x (rank+1) numbers, row by row, from output to input"},
    [OPTION_PERSPECTIVE] = {"--perspective", "MATRIX",
                            .help = "(rank+1) x (rank+1) numbers, likewise"},
    [OPTION_FIELD] =
        {"--field", "FILE",
         .help = "input positions, a channel per axis, such as an .npy of shape ([D,] H, W, rank)",
         .takes_file = true},
    [OPTION_DISPLACEMENT] = {"--displacement", "FILE",
                             .help = "offsets d, likewise: p + d(p), or A(p + d(p)) with a matrix",
                             .takes_file = true},
    [OPTION_FORMULA] = {"--formula", "TEXT",
                        .help = "an expression per axis in u v w (0 to 1), x y z and W H D; "
                                "its result is normalized unless --coords is given"},
    [OPTION_TRANSFORM] = {"--transform", "FILE",
                          .help = "matrices or a field from a registration, applied to each output "
                                  "point in the order given, as by ANTs' -t; ras:, lps:, afni: or "
                                  "fsl: before the name gives a convention that the file does not",
                          .alias = "-t", .takes_file = true, .repeats = true},
    [OPTION_INVERSE_TRANSFORM] = {"--inverse-transform", "FILE",
                                  .help = "likewise, the inverse of a file's matrices",
                                  .takes_file = true, .repeats = true},
    [OPTION_WORLD_AFFINE] = {"--affine", "FILE", .help = "a single --transform, for a matrix",
                             .takes_file = true},
    [OPTION_INVERT] = {"--invert", .help = "use the inverse of --affine"},
    [OPTION_WORLD_DISPLACEMENT] = {"--displacement", "FILE",
                                   .help = "a single --transform, for a field; it comes before "
                                           "--affine",
                                   .takes_file = true},
    [OPTION_WORLD] = {"--world", .help = "the points are in the input's world, in RAS millimetres"},
    [OPTION_LPS] = {"--lps", .help = "they are in LPS, as ITK's are; it implies --world"},
    [OPTION_KEEP_COLUMNS] = {"--keep-columns",
                             .help =
                                 "repeat the columns of POINTS before the values, as --world does"},
    [OPTION_JSON] = {"--json", .help = "print one JSON object"},
    [OPTION_OUTPUT] = {"--output", "OUT", .help = "the file to write", .alias = "-o",
                       .takes_file = true},
    [OPTION_GRADIENT] = {"--gradient",
                         .help = "after the values, each channel's derivative along each axis"},
    [OPTION_HESSIAN] =
        {"--hessian",
         .help =
             "after those, each channel's second derivatives, row by row; it implies --gradient"},
    [OPTION_LOD] = {"--lod", "L",
                    .help = "read the input halved L times; a fraction blends two levels"},
    [OPTION_VIEW] = {"--view", "AZIMUTH,ELEVATION",
                     .help = "where the viewer stands, in degrees: 0,0 is on +y, 90,0 on +x, "
                             "and 0,90 on +z (default 35,15, or facing a thin slab)"},
    [OPTION_MODE] =
        {"--mode", "MODE",
         .help = "a shaded cloud (the default), each ray's maximum, a surface, or three slices",
         .choice_name = render_mode_name},
    [OPTION_AT] = {"--at", "X,Y,Z",
                   .help =
                       "where the slices cross, in the world (default: the first input's centre)"},
    [OPTION_SPACING] = {"--spacing", "X[,Y,Z]",
                        .help = "the size of the first input's texels, in place of its geometry; a "
                                "negative one flips its axis"},
    [OPTION_WINDOW] = {"--window", "LOW,HIGH[,...]",
                       .help = "the values that are clear and at full strength, for all inputs "
                               "or for each; auto (the default) chooses from the data",
                       .takes_auto = true},
    [OPTION_LEVEL] =
        {"--level", "V[,V...]",
         .help = "the value of the surface under --mode iso, or of an outline in slices, likewise",
         .takes_auto = true},
    [OPTION_NAME] = {"--name", "NAME", .help = "of the GLSL function (default field)"},
    [OPTION_BINDING] = {"--binding", "N", .help = "of its uniform, which Vulkan needs"},
    [OPTION_SET] = {"--set", "N", .help = "the uniform's descriptor set, under Vulkan (default 0)"},
    [OPTION_SLICES] = {"--slices", .help = "a volume is held as a 2-D array texture, which is "
                                           "faster for one channel under linear"},
    [OPTION_COEFFICIENTS] = {"--coefficients", "OUT",
                             .help = "write a spline's coefficients, which its texture holds",
                             .takes_file = true},
    [OPTION_TYPE] = {"--type", "TYPE", .help = "the type of the result",
                     .choice_name = atx_type_name, .objection = objection_to_type},
    [OPTION_CHANNELS] = {"--channels", .help = "an .npy input's last axis is the channels, not x"},
    [OPTION_NO_CHANNELS] = {"--no-channels", .help = "that axis is x, however short it is"},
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
                       .help = "the grid coordinate of the first texel's centre, for all axes "
                               "or for each (default 0)"},
    [OPTION_STEP] = {"--step", "X[,Y...]",
                     .help = "the distance to the next texel, likewise (default 1)"},
    [OPTION_KNOTS] = {"--knots", "FILE[,FILE...]",
                      .help = "each texel's grid coordinate, as CSV or .npy, for all axes "
                              "or for each; - leaves an axis to --origin and --step",
                      .takes_file = true},
    [OPTION_FILTER] = {"--filter", "FILTER[,FILTER...]",
                       .help = "how texels are blended, for all axes or for each (default linear, "
                               "or label for a file of labels); area is for resize only",
                       .choice_name = atx_filter_name, .advice = advice_on_filter},
    [OPTION_DEGREE] =
        {"--degree", "N[,N...]",
         .help = "the degree of spline, which it implies, or of bspline: 2 to 5, for all axes "
                 "or for each (default 3)"},
    [OPTION_ENDS] = {"--ends", "ENDS[,ENDS...]",
                     .help = "how a spline ends, for all axes or for each (default not-a-knot in "
                             "grid coordinates or under extrapolate, else address)",
                     .choice_name = atx_ends_name, .first_choice = ATX_ENDS_ADDRESS},
    [OPTION_LOBES] = {"--lobes", "N",
                      .help = "the lobes of lanczos, which it implies: 3 (the default) or 4"},
    [OPTION_KEYS_A] = {"--keys-a", "A",
                       .help = "the parameter of the keys filter (default -0.5; OpenCV and "
                               "PyTorch use -0.75)"},
    [OPTION_MISSING] = {"--missing", "RULE",
                        .help =
                            "skip leaves out texels that are NaN or no-data, and scales the other "
                            "weights to add up to 1; propagate blends them like any others",
                        .choice_name = atx_missing_name},
    [OPTION_NODATA] = {"--nodata", "V",
                       .help = "the stored number that marks a missing texel, in place of the "
                               "file's; it implies --missing skip"},
    [OPTION_ADDRESS] =
        {"--address", "MODE[,MODE...]",
         .help =
             "what lies outside, for all axes or for each (default clamp, or border if --border is "
             "given; fill in the world)",
         .choice_name = atx_address_name},
    [OPTION_BORDER] = {"--border", "V[,V...]",
                       .help = "the value outside under border, fill and crop, for all channels "
                               "or for each (default 0)"},
    [OPTION_NORMALIZE] = {"--normalize", .help =
                                             "8- and 16-bit integers, in and out, stand for 0 to 1 "
                                             "(-1 to 1 if signed)"},
    [OPTION_PRECISION] = {"--precision", "PRECISION",
                          .help = "full (the default) gives the same bits on every device; fast "
                                  "is the quickest; texture-unit, which resize lacks, gives the "
                                  "bits of an H100's texture unit on every device",
                          .choice_name = atx_precision_name},
    [OPTION_RAW] = {"--raw", "WxHxD:TYPE",
                    .help = "the input has no header; add be to a big-endian type, and xN for N "
                            "channels, as in 640x480:u16bex3"},
    [OPTION_DELIMITER] = {"--delimiter", "CHARACTER",
                          .help = "what splits the cells of CSV: one character, tab or space "
                                  "(default: whichever of , ; | tab and space fits)"},
    [OPTION_SKIP_ROWS] = {"--skip-rows", "N", .help = "leave out the first N lines of CSV"},
    [OPTION_ALLOW_OUTSIDE] = {"--allow-outside",
                              .help = "let a detached header name data outside its own folder"},
    [OPTION_MAX_MEMORY] = {"--max-memory", "BYTES",
                           .help = "refuse texels that would take more, such as 500M or 8G "
                                   "(default: the machine's memory, or a container's limit if "
                                   "that is less)"},
    [OPTION_FORMAT] = {"--format", "FORMAT", .help = "the output's format, whatever its name",
                       .choice_name = format_name},
    [OPTION_QUALITY] = {"--quality", "N",
                        .help = "the quality of a JPEG output, 1 to 100 (default 95)"},
    [OPTION_ENCODING] = {"--encoding", "ENCODING",
                         .help = "the encoding of an NRRD output; a TIFF takes raw or gzip",
                         .choice_name = encoding_name, .first_choice = ENCODING_RAW},
    [OPTION_NIFTI2] = {"--nifti2", .help = "write NIfTI-2, even where NIfTI-1 would do"},
    [OPTION_BIGTIFF] = {"--bigtiff", .help = "write BigTIFF, even under 4 GiB"},
    [OPTION_DEVICE] = {"--device", "DEVICE",
                       .help = "a name from 'anytex devices', or auto for a GPU if one works; by "
                               "default a GPU gets only long jobs"},
    [OPTION_THREADS] = {"--threads", "N", .help = "use at most this many CPU threads"},
    [OPTION_HELP] = {"--help", .help = "print this help", .alias = "-h"},
};

bool option_set_has(option_set set, option_id id) {
    while (set && *set != OPTION_COUNT && *set != id)
        set++;
    return set && *set == id;
}

const char *option_name(option_id id) { return option_table[id].name; }

const char *option_objection(option_id id, int choice) {
    return option_table[id].objection ? option_table[id].objection(choice) : NULL;
}

phrase option_choice_list(option_id id, const char *gap) {
    const option *entry = &option_table[id];
    phrase list = {""};
    for (int choice = entry->first_choice; entry->choice_name(choice); choice++)
        if (!option_objection(id, choice))
            phrase_add(&list, "%s%s", list.text[0] ? gap : "", entry->choice_name(choice));
    return list;
}

phrase option_label(option_id id) {
    const option *entry = &option_table[id];
    phrase label = {""};
    if (entry->alias)
        phrase_add(&label, "%s, ", entry->alias);
    phrase_add(&label, "%s%s%s", entry->name, entry->value ? " " : "",
               entry->value ? entry->value : "");
    return label;
}
