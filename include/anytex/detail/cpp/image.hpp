/* The handles of devices and images. Handles may be destroyed in any order. */
#ifndef ANYTEX_DETAIL_CPP_IMAGE_HPP
#define ANYTEX_DETAIL_CPP_IMAGE_HPP

#include <vector>

#include "anytex/cuda.h"
#include "anytex/detail/cpp/descriptors.hpp"
#include "anytex/opencl.h"

namespace atx {

class device : public detail::handle<atx_device, atx_device_release> {
  public:
    explicit device(const char *name = "auto") : handle(atx_device_open, name) {}

    /* Devices that work in the caller's CUcontext, or on the caller's cl_command_queue. */
    static device in_cuda_context(void *context) { return {atx_cuda_device_adopt, context}; }
    static device on_opencl_queue(atx_cl_queue queue) { return {atx_opencl_device_adopt, queue}; }

    /* This machine's devices, with those that cannot be used. */
    static std::vector<atx_device_details> list() {
        std::vector<atx_device_details> all;
        for (auto one = defaults<atx_device_details>();; all.push_back(one)) {
            const atx_status status = atx_device_list(static_cast<int32_t>(all.size()), &one);
            if (status == ATX_ERROR_NO_DEVICE)
                return all;
            check(status);
        }
    }

    atx_device_details info() const {
        auto details = defaults<atx_device_details>();
        check(atx_device_info(get(), &details));
        return details;
    }

  private:
    template <class Native>
    device(atx_status (*adopt)(Native, atx_device **), Native native) : handle(adopt, native) {}
};

/* Asks an image to use the caller's memory in place, as atx_image_wrap does. */
inline constexpr struct wrap_t {
} wrap;

/* Read-only texels: they change only through update(). */
template <class Texel, int Rank>
class image : public detail::handle<atx_image, atx_image_release> {
  public:
    image(const device &on, const array<const Texel, Rank> &texels,
          const atx_image_options &options = defaults<atx_image_options>())
        : handle(atx_image_create, on.get(), &texels, &options) {}
    image(wrap_t, const device &on, const array<const Texel, Rank> &texels,
          const atx_image_options &options = defaults<atx_image_options>())
        : handle(atx_image_wrap, on.get(), &texels, read_only(options)) {}

    /* Copies texels into the whole image, or into the region at `offset`. */
    void update(const array<const Texel, Rank> &texels, const atx_options *options = nullptr) {
        check(atx_image_update(get(), nullptr, &texels, options));
    }
    void update(indices<Rank> offset, const array<const Texel, Rank> &texels,
                const atx_options *options = nullptr) {
        check(atx_image_update(get(), wide(offset).at, &texels, options));
    }
    /* Declares that wrapped memory has changed. */
    void update(const atx_options *options = nullptr) {
        check(atx_image_update(get(), nullptr, nullptr, options));
    }

    /* Copies the whole image out, or the region at `offset`. */
    void read(const array<Texel, Rank> &texels, const atx_options *options = nullptr) const {
        check(atx_image_read(get(), nullptr, &texels, options));
    }
    void read(indices<Rank> offset, const array<Texel, Rank> &texels,
              const atx_options *options = nullptr) const {
        check(atx_image_read(get(), wide(offset).at, &texels, options));
    }

    /* One mip level as an image of its own, which shares this one's texels. */
    image level(int number) const { return image(*this, number); }

    /* Fills `coefficients` with those of the spline through the texels. */
    void prefilter(detail::written coefficients, const atx_sampler &rules = defaults<atx_sampler>(),
                   const atx_options *options = nullptr) const {
        check(atx_prefilter(get(), &rules, coefficients, options));
    }

  protected:
    image(const image &whole, int level) : handle(atx_image_level, whole.get(), level) {}
    image(const device &on, const array<Texel, Rank> &texels, const atx_image_options &options,
          wrap_t)
        : handle(atx_image_wrap, on.get(), &texels, &options) {}

  private:
    static const atx_image_options *read_only(const atx_image_options &options) {
        if (options.access != ATX_READ_ONLY)
            throw error(ATX_ERROR_ARGUMENT,
                        "options.access is not ATX_READ_ONLY, and an atx::image "
                        "may wrap const memory; use an atx::writable_image");
        return &options;
    }

    struct wide {
        explicit wide(indices<Rank> offset) {
            for (int axis = 0; axis < Rank; axis++)
                at[axis] = offset[axis];
        }
        int64_t at[ATX_MAX_RANK] = {};
    };
};

/* An image that kernels may write. Only this class yields a surface. */
template <class Texel, int Rank>
class writable_image : public image<Texel, Rank> {
  public:
    writable_image(const device &on, const array<const Texel, Rank> &texels,
                   const atx_image_options &options = defaults<atx_image_options>())
        : image<Texel, Rank>(on, texels, writable(options)) {}
    writable_image(wrap_t, const device &on, const array<Texel, Rank> &texels,
                   const atx_image_options &options = defaults<atx_image_options>())
        : image<Texel, Rank>(on, texels, writable(options), wrap) {}

    /* The surface is valid while the image lives, so a temporary image gives none. */
    atx::surface<Texel, Rank> surface() & {
        return detail::accessor<atx::surface<Texel, Rank>, atx_surface>(atx_image_surface_in,
                                                                        this->get());
    }

  private:
    static atx_image_options writable(atx_image_options options) {
        options.access = ATX_WRITABLE;
        return options;
    }
};

/* Layers of `Rank` axes each. Its arrays have one more axis, which counts them. */
template <class Texel, int Rank>
class layered : public image<Texel, Rank + 1> {
  public:
    layered(const device &on, const array<const Texel, Rank + 1> &texels,
            const atx_image_options &options = defaults<atx_image_options>())
        : image<Texel, Rank + 1>(on, texels, with_layers(options)) {}
    layered(wrap_t, const device &on, const array<const Texel, Rank + 1> &texels,
            const atx_image_options &options = defaults<atx_image_options>())
        : image<Texel, Rank + 1>(wrap, on, texels, with_layers(options)) {}

    layered level(int number) const { return layered(*this, number); }

  private:
    layered(const layered &whole, int level) : image<Texel, Rank + 1>(whole, level) {}

    static atx_image_options with_layers(atx_image_options options) {
        options.layered = 1;
        return options;
    }
};

} // namespace atx

#endif
