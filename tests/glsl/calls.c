/* What only a caller in C can give to anytex/glsl.h: NULL, absent sizes and other struct sizes. */
#include <anytex/glsl.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

static int failures;

static void check(int holds, const char *what) {
    if (!holds)
        fprintf(stderr, "failed: %s; the last error is '%s'\n", what, atx_last_error());
    failures += !holds;
}
#define CHECK(condition) check(condition, #condition)

static int gives(const atx_array *texels, const atx_glsl_options *options, const char *part) {
    char *source = NULL;
    const int has =
        atx_glsl_source(texels, NULL, options, &source) == ATX_OK && strstr(source, part);
    atx_glsl_release(source);
    return has;
}

static int refuses(const atx_array *texels, const atx_sampler *sampler,
                   const atx_glsl_options *options, atx_status status, const char *cause) {
    char unset, *source = &unset;
    return atx_glsl_source(texels, sampler, options, &source) == status && !source &&
           strstr(atx_last_error(), cause) &&
           atx_glsl_info(texels, sampler, options, &ATX_GLSL_DETAILS()) == status;
}

static void check_refusals(const atx_array *flat) {
    const atx_glsl_options layered = ATX_GLSL_OPTIONS(.layered = 1);
    const atx_status bad = ATX_ERROR_ARGUMENT;
    CHECK(refuses(NULL, NULL, NULL, bad, "texels is NULL"));
    CHECK(refuses(&ATX_ARRAY(.rank = 0), NULL, NULL, bad, "texels.rank is 0"));
    CHECK(refuses(&ATX_ARRAY(.rank = 1), NULL, &layered, bad, "give 2 to 4"));
    CHECK(refuses(&ATX_ARRAY(.rank = 4), NULL, &layered, bad, "give the count of layers"));
    CHECK(refuses(&ATX_ARRAY(.rank = 1, .size = {-1}), NULL, NULL, bad, "texels.size[0] is -1"));
    CHECK(refuses(&ATX_ARRAY(.rank = 1, .channels = -1), NULL, NULL, bad, "channels is -1"));
    CHECK(refuses(&ATX_ARRAY(.rank = 1, .type = 99), NULL, NULL, bad, "texels.type"));
    CHECK(refuses(flat, &ATX_SAMPLER(.address = {99}), NULL, bad, "sampler.address[0]"));
    CHECK(refuses(flat, NULL, &ATX_GLSL_OPTIONS(.binding = 2), bad, "has_binding is 0"));
    CHECK(refuses(flat, NULL, &ATX_GLSL_OPTIONS(.layered = 2), bad, "give 1 or 0"));
    CHECK(refuses(flat, NULL, &(atx_glsl_options){0}, bad, "struct_size"));
    CHECK(refuses(flat, &ATX_SAMPLER(.coords = ATX_GRID, .knots = {(const double[]){0, 1}}), NULL,
                  ATX_ERROR_UNSUPPORTED, "only even grids"));
    CHECK(refuses(&ATX_ARRAY(.rank = 2, .type = ATX_SRGB8), &ATX_SAMPLER(.filter = ATX_SPLINE),
                  NULL, ATX_ERROR_UNSUPPORTED, "prefilter cannot read"));
    CHECK(atx_glsl_source(flat, NULL, NULL, NULL) == bad);
    CHECK(atx_glsl_info(flat, NULL, NULL, NULL) == bad);
}

int main(void) {
    const atx_array flat = ATX_ARRAY(.rank = 2);
    CHECK(gives(&flat, NULL, "vec4 field(vec2 p)"));
    CHECK(gives(&flat, NULL, "texel coordinates"));
    check_refusals(&flat);

    /* An older caller's descriptors end sooner. */
    atx_glsl_options options = ATX_GLSL_OPTIONS(.has_binding = 1, .binding = 9);
    atx_glsl_options_init(&options, offsetof(atx_glsl_options, has_binding));
    options.name = "old";
    CHECK(gives(&flat, &options, "\nuniform highp sampler2D old_texels;"));
    atx_glsl_details details = ATX_GLSL_DETAILS();
    atx_glsl_details_init(&details, offsetof(atx_glsl_details, gl_target));
    CHECK(atx_glsl_info(&flat, NULL, NULL, &details) == ATX_OK);
    CHECK(details.channels == 1 && details.gl_target == 0);
    return failures > 0;
}
