/* Mistakes with a handle, each of which must fail to compile, beside the lines that do. */
#include <anytex/anytex.hpp>

void make_accessors(const atx::device &device, float *texels, const float *constants) {
    atx::writable_image<float, 1> writable(device, {constants, {4}});
    atx::image<float, 1> read_only(atx::wrap, device, {constants, {4}});
#if defined(WRONG_READ_ONLY_SURFACE)
    read_only.surface();
#elif defined(WRONG_CONST_SURFACE)
    atx::surface_from_array(atx::array<const float, 1>(constants, {4}));
#elif defined(WRONG_CONST_WRAP)
    atx::writable_image<float, 1> wrapped(atx::wrap, device, {constants, {4}});
#elif defined(WRONG_DANGLING_VIEW)
    atx::texture(read_only).view();
#elif defined(WRONG_DANGLING_POINTER)
    writable.surface().get();
#elif defined(WRONG_DANGLING_VIEW_POINTER)
    atx::view_from_array(atx::array<float, 1>(texels, {4})).get();
#else
    writable.surface();
    atx::surface_from_array(atx::array<float, 1>(texels, {4}));
    atx::writable_image<float, 1> wrapped(atx::wrap, device, {texels, {4}});
    const atx::texture texture(read_only);
    texture.view();
#endif
}

void use_settings(const atx::texture<float, 1> &texture, atx::array<float, 1> numbers) {
#if defined(WRONG_NODATA)
    atx::sampler<ATX_LINEAR>().set_nodata(-1);
#elif defined(WRONG_AXIS_FILTERS)
    atx::sampler<ATX_LINEAR>(ATX_KEYS, ATX_NEAREST);
#elif defined(WRONG_DANGLING_FIELD)
    atx::map<1>::field(atx::texture(atx::image<float, 1>(atx::device(), numbers)));
#elif defined(WRONG_CONST_RESULT)
    texture.adjoint(numbers, numbers, atx::array<const float, 1>(numbers));
#else
    atx::sampler<ATX_SKIPPING(ATX_LINEAR)>().set_nodata(-1);
    atx::sampler<ATX_PER_AXIS>(ATX_KEYS, ATX_NEAREST);
    texture.adjoint(numbers, atx::array<const float, 1>(numbers), numbers);
#endif
}
