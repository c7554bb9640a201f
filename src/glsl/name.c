#include "glsl/name.h"

#include <stdbool.h>
#include <string.h>

#include "base/error.h"

#define LONGEST_NAME 64
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* In these lists, # stands for a digit, and * for nothing or for a capital or digit and the rest.
 */
static const char keywords[] =
    "active asm attribute atomic_uint bool break buffer case cast centroid class coherent common "
    "const continue default defined discard do double else enum extern external false filter fixed "
    "flat float for goto half highp if in inline inout input int interface invariant layout long "
    "lowp main mediump namespace noinline noperspective out output packed partition patch precise "
    "precision public readonly resource restrict return sample shared short sizeof smooth static "
    "struct subroutine superp switch template this true typedef uint uniform union unsigned using "
    "varying void volatile while writeonly vec# bvec# ivec# uvec# dvec# hvec# fvec# mat# mat#x# "
    "dmat# dmat#x# sampler* isampler* usampler* image#* imageCube* imageBuffer iimage* uimage* "
    "itexture* utexture* subpassInput* isubpassInput* usubpassInput* VULKAN ANYTEX_PRECISE ";

static const char functions[] =
    "abs acos acosh all any asin asinh atan atanh barrier bitCount bitfield* ceil clamp cos cosh "
    "cross degrees determinant dFdx* dFdy* distance dot equal exp exp2 faceforward findLSB findMSB "
    "floatBitsTo* floor fma fract frexp fwidth* greaterThan* groupMemoryBarrier imageAtomic* "
    "imageLoad imageSamples imageSize imageStore imulExtended intBitsToFloat interpolateAt* "
    "inverse inversesqrt isinf isnan ldexp length lessThan* log log2 matrixCompMult max "
    "memoryBarrier* min mix mod modf noise# normalize not notEqual outerProduct packDouble2x32 "
    "packHalf2x16 packSnorm#* packUnorm#* pow radians reflect refract round roundEven sign sin "
    "sinh smoothstep sqrt step subpassLoad tan tanh texelFetch* texture texture#* textureBuffer "
    "textureCube* textureGather* textureGrad* textureLod* textureOffset textureProj* textureQuery* "
    "textureSamples textureSize transpose trunc uaddCarry uintBitsToFloat umulExtended "
    "unpackDouble2x32 unpackHalf2x16 unpackSnorm#* unpackUnorm#* usubBorrow atomicAdd atomicAnd "
    "atomicCompSwap atomicCounter* atomicExchange atomicMax atomicMin atomicOr atomicXor ";

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool matches(const char *pattern, const char *name) {
    for (; *pattern != ' ' && *pattern != '*'; pattern++, name++)
        if (*pattern == '#' ? !is_digit(*name) : *pattern != *name)
            return false;
    return !*name || (*pattern == '*' &&
                      (is_digit(name[-1]) || is_digit(*name) || (*name >= 'A' && *name <= 'Z')));
}

static bool is_listed(const char *list, const char *name) {
    for (; *list; list = strchr(list, ' ') + 1)
        if (matches(list, name))
            return true;
    return false;
}

static const char *objection_to(const char *name) {
    const size_t length = strlen(name);
    if (length == 0 || is_digit(*name) || strspn(name, LETTERS DIGITS) < length)
        return "is not an identifier; use ASCII letters, digits and underscores, and no digit "
               "first";
    if (length > LONGEST_NAME)
        return "is longer than 64 characters; shorten it";
    if (strstr(name, "__") || name[length - 1] == '_')
        return "would put two underscores together, which GLSL reserves; have none at its end, "
               "and no two in a row";
    if ((strncmp(name, "gl", 2) == 0 || strncmp(name, "GL", 2) == 0) &&
        (length == 2 || name[2] == '_'))
        return "would start names with gl_ or GL_, which GLSL reserves; choose another";
    if (is_listed(keywords, name))
        return "is a word that GLSL reserves; choose another";
    return is_listed(functions, name) ? "is one of GLSL's own functions; choose another" : NULL;
}

atx_status atx_glsl_check_name(const char *name) {
    const char *objection = objection_to(name);
    return objection ? ATX_BAD("options.name is '%.*s', which %s", LONGEST_NAME, name, objection)
                     : ATX_OK;
}
