/* anytex glsl: prints GLSL that samples a texture like a file's. */
#include "command.h"
#include "job/start.h"

#include <anytex/glsl.h>
#include <math.h>
#include <stdio.h>

static bool read_number(const arguments *args, option_id id, int32_t *number) {
    double given = 0;
    int64_t count = 1;
    if (!option_numbers(args, id, &given, 1, &count))
        return false;
    if (count != 1 || !(given >= 0 && given <= INT32_MAX && given == floor(given)))
        return FAIL("%s: '%s' is not allowed; give one whole number from 0 up", option_name(id),
                    args->value[id]);
    *number = (int32_t)given;
    return true;
}

static bool read_glsl_options(const arguments *args, atx_glsl_options *options) {
    *options = ATX_GLSL_OPTIONS(.name = args->value[OPTION_NAME],
                                .has_binding = args->value[OPTION_BINDING] != NULL,
                                .slices = args->value[OPTION_SLICES] != NULL);
    return read_number(args, OPTION_BINDING, &options->binding) &&
           read_number(args, OPTION_SET, &options->set) &&
           (options->has_binding || !args->value[OPTION_SET] || FAIL("--set needs --binding too"));
}

/* The prefilter refuses extrapolate, which here is only on axes that it leaves alone. */
static bool prefilter(source *input, const atx_array *coefficients) {
    atx_sampler sampler = input->sampler;
    for (int axis = 0; axis < input->rank; axis++)
        if (sampler.address[axis] == ATX_EXTRAPOLATE)
            sampler.address[axis] = ATX_CLAMP;
    atx_image *image = NULL;
    const bool ok =
        succeeded(atx_device_open("cpu", &input->device), "cannot open the CPU") &&
        succeeded(atx_image_wrap(input->device, &input->texels.array, &input->storage, &image),
                  input->path) &&
        succeeded(atx_prefilter(image, &sampler, coefficients, &input->options), input->path);
    atx_image_release(image);
    return ok;
}

static bool write_coefficients(const arguments *args, source *input) {
    const char *path = args->value[OPTION_COEFFICIENTS];
    const bool is_spline = input->filters & BIT(ATX_SPLINE);
    if (!path && is_spline)
        report("warning: a spline reads coefficients in place of the texels; --coefficients writes "
               "them");
    if (!path)
        return true;
    if (!is_spline)
        return FAIL("--coefficients is for the filter spline; the others read the texels");
    if (strcmp(path, "-") == 0)
        return FAIL("--coefficients: the source takes standard output; name a file");
    write_target target;
    if (!files_target(args, path, NULL, &target) || !files_spare_input(&target, &input->texels) ||
        !source_load(input))
        return false;
    grid values = {.array = grid_shape(&input->texels).array, .layered = input->texels.layered};
    values.array.type = ATX_F32;
    values.array.order = ATX_ORDER_STORED;
    const bool ok = grid_allocate(&values, "the coefficients") && prefilter(input, &values.array) &&
                    grid_write(&target, &values);
    grid_free(&values);
    return ok;
}

static bool write_source(const arguments *args, atx_glsl_options *options, source *input) {
    char *text;
    options->layered = input->texels.layered;
    const atx_status status =
        atx_glsl_source(&input->texels.array, &input->sampler, options, &text);
    if (status != ATX_OK && input->texels.array.channels == 1 && input->rank > PICTURE_AXES)
        return FAIL("%s: %s; %s", input->path, atx_last_error(), source_rank_text(input, 0).text);
    const bool ok = succeeded(status, input->path) && write_coefficients(args, input);
    if (ok)
        fputs(text, stdout);
    atx_glsl_release(text);
    return ok;
}

static bool run_glsl(const arguments *args) {
    source input = {0};
    atx_glsl_options options;
    const bool ok = read_glsl_options(args, &options) &&
                    source_start(SOURCE_OF_POINTS, args, ATX_CLAMP, &input) &&
                    write_source(args, &options, &input);
    source_free(&input);
    return ok;
}

const command glsl_command = {
    .rules = {"glsl",
              {"IN"},
              .options = OPTIONS(READ_OPTIONS, COLOUR_OPTIONS, EVEN_GRID_OPTIONS, OPTION_COORDS,
                                 OPTION_FILTER, OPTION_DEGREE, OPTION_ENDS, OPTION_LOBES,
                                 OPTION_KEYS_A, OPTION_ADDRESS, OPTION_BORDER, OPTION_MISSING,
                                 OPTION_NORMALIZE, OPTION_PRECISION, OPTION_LAYERS, OPTION_NAME,
                                 OPTION_BINDING, OPTION_SET, OPTION_SLICES, OPTION_COEFFICIENTS)},
    .summary = "Print GLSL that samples your OpenGL or Vulkan texture.",
    .description =
        "IN gives the type, the axes and the channels, and the source serves any size. Put it "
        "after a shader's #version line. It declares the uniform NAME_texels, and defines NAME, "
        "NAME_fetch and NAME_gradient, which give what 'anytex sample' does. Its second line names "
        "the format and the sampler's parameters that the texture needs.",
    .examples = {"anytex glsl photo.png --normalize --coords normalized --filter lanczos",
                 "anytex glsl volume.npy --name density --binding 2 --address wrap --slices",
                 "anytex glsl volume.npy --filter spline --coefficients coefficients.npy"},
    .run = run_glsl,
};
