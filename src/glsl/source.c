/* The calls of anytex/glsl.h. */
#include <stdlib.h>
#include <string.h>

#include "base/descriptor.h"
#include "glsl/compact.h"
#include "glsl/facts.h"
#include "glsl/storage.h"

/* Source of this many bytes is made compact. */
#define TOO_LONG 10000

static const char template_text[] = {
#include "glsl/template_bytes.inc"
    0};

atx_status atx_glsl_source(const atx_array *texels, const atx_sampler *sampler,
                           const atx_glsl_options *options, char **source) {
    ATX_NEED(source, "the address of a pointer");
    *source = NULL;
    atx_glsl_request request;
    ATX_TRY(atx_glsl_request_read(texels, sampler, options, &request));
    atx_glsl_facts facts = {.rank = request.texels.rank};
    atx_glsl_state_sampler(&facts, &request);
    for (int a = 0; a < facts.rank; a++)
        atx_glsl_state_axis(&facts, &request, a);
    *source = atx_glsl_expand(template_text, &facts);
    free(facts.list.characters);
    if (!*source)
        return ATX_OUT_OF_MEMORY("GLSL source");
    if (strlen(*source) >= TOO_LONG)
        atx_glsl_compact(*source, request.options.name);
    return ATX_OK;
}

void atx_glsl_release(char *source) { free(source); }

atx_status atx_glsl_info(const atx_array *texels, const atx_sampler *sampler,
                         const atx_glsl_options *options, atx_glsl_details *details) {
    atx_glsl_request request;
    ATX_TRY(atx_glsl_request_read(texels, sampler, options, &request));
    const atx_glsl_details found = atx_glsl_details_of(&request);
    return atx_descriptor_write("details", details, &found, sizeof found);
}

/* Every descriptor starts alike. */
void atx_glsl_options_init(atx_glsl_options *options, uint32_t size) {
    atx_options_init((atx_options *)options, size);
}
void atx_glsl_details_init(atx_glsl_details *details, uint32_t size) {
    atx_options_init((atx_options *)details, size);
}
