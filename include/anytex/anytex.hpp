/* Anytex for C++17: handles that own, and errors as exceptions. docs/cpp.md is the guide.
 * The accessors are in anytex/kernel.hpp, which is all that NVRTC gets from this header.
 *
 * A handle can be moved but not copied, and its get() serves any call of anytex/anytex.h. */
#ifndef ANYTEX_ANYTEX_HPP
#define ANYTEX_ANYTEX_HPP

#include "anytex/kernel.hpp"

#if !ATX_RTC

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <type_traits>

#include "anytex/anytex.h"

namespace atx {

/* ---- Errors ---- */

class error : public std::runtime_error {
  public:
    error(atx_status status, const char *message) : std::runtime_error(message), status_(status) {}
    atx_status status() const noexcept { return status_; }

  private:
    atx_status status_;
};

/* Throws the failure of a C call, with the message of atx_last_error(). */
inline void check(atx_status status) {
    if (status != ATX_OK)
        throw error(status, atx_last_error());
}

/* ---- Descriptors ---- */

/* Any descriptor of the C interface, with its defaults: atx::defaults<atx_map>(). */
template <class Descriptor>
Descriptor defaults() {
    Descriptor descriptor{};
    descriptor.struct_size = sizeof descriptor;
    return descriptor;
}

/* The caller's memory, packed until a stride is set. With a const texel it is only read. */
template <class Texel, int Rank>
struct array : atx_array {
    array(Texel *texels, per_axis<int64_t, Rank> sizes, atx_memory where = ATX_HOST)
        : atx_array(defaults<atx_array>()) {
        type = detail::format_of<Texel>::type;
        data = const_cast<std::remove_const_t<Texel> *>(texels);
        memory = where;
        rank = Rank;
        channels = detail::format_of<Texel>::channels;
        for (int axis = 0; axis < Rank; axis++)
            size[axis] = sizes[axis];
    }

    template <class Writable, class = std::enable_if_t<std::is_same_v<const Writable, Texel>>>
    array(const array<Writable, Rank> &other) : atx_array(other) {}
};

/* The filter is part of the type, as it is of a view's, with any ATX_OF_DEGREE and ATX_SKIPPING.
 * Set the other fields as in C. */
template <atx_filter Filter = ATX_LINEAR>
struct sampler : atx_sampler {
    sampler() : atx_sampler(defaults<atx_sampler>()) {
        filter = Filter & ~ATX_SKIPPING(0);
        missing = detail::skips<Filter> ? ATX_MISSING_SKIP : ATX_MISSING_PROPAGATE;
    }

    /* For ATX_PER_AXIS: the filter of each axis, x first. */
    template <class... Filters>
    sampler(atx_filter x, atx_filter y, Filters... more) : sampler() {
        static_assert(ATX_SKIPPING(Filter) == ATX_SKIPPING(ATX_PER_AXIS),
                      "only an atx::sampler<ATX_PER_AXIS> has a filter for each axis");
        static_assert(2 + sizeof...(Filters) <= ATX_MAX_RANK, "there are too many axes");
        int axis = 0;
        for (const atx_filter own : {x, y, atx_filter{more}...})
            axis_filter[axis++] = own;
    }

    /* Makes texels of this value missing, as NaN is. */
    void set_nodata(double value) {
        static_assert(detail::skips<Filter>, "nodata needs an atx::sampler<ATX_SKIPPING(filter)>");
        has_nodata = 1;
        nodata = value;
    }
};

namespace detail {

/* An argument that a call writes: any atx_array, or nullptr where the C call takes NULL. */
class written {
  public:
    written(std::nullptr_t) {}
    written(const atx_array &plain) : array_(&plain) {}
    template <class Value, int Rank>
    written(const array<Value, Rank> &typed) : array_(&typed) {
        static_assert(!std::is_const_v<Value>, "this array is written");
    }

    operator const atx_array *() const noexcept { return array_; }

  private:
    const atx_array *array_ = nullptr;
};

template <auto Release>
struct releaser {
    template <class Object>
    void operator()(Object *object) const noexcept {
        Release(object);
    }
};

template <class Object, auto Release>
class handle {
  public:
    Object *get() const noexcept { return object_.get(); }

  protected:
    /* Owns what a C call makes through its last argument. */
    template <class Create, class... Arguments>
    handle(Create create, Arguments... arguments) {
        Object *object = nullptr;
        check(create(arguments..., &object));
        object_.reset(object);
    }

  private:
    std::unique_ptr<Object, releaser<Release>> object_;
};

/* The accessor for the view or surface that a C call fills through its last argument. */
template <class Accessor, class Plain, class Fill, class... Arguments>
Accessor accessor(Fill fill, Arguments... arguments) {
    Plain plain;
    check(fill(arguments..., ATX_VIEW_LAYOUT, &plain));
    const Accessor made(plain);
    if (!made.valid())
        throw error(
            ATX_ERROR_ARGUMENT,
            "the type, channels or rank of an atx::array, or the filter, degree, lobes or missing "
            "data of an atx::sampler, differ from its template arguments; give them there, with "
            "ATX_OF_DEGREE, ATX_LANCZOS4 and ATX_SKIPPING, keep ATX_PER_AXIS for axes that differ, "
            "and for layers use atx::layered");
    return made;
}

} // namespace detail

/* ---- Handles. They may be destroyed in any order. ---- */

class device : public detail::handle<atx_device, atx_device_release> {
  public:
    explicit device(const char *name = "auto") : handle(atx_device_open, name) {}

    atx_device_details info() const {
        auto details = defaults<atx_device_details>();
        check(atx_device_info(get(), &details));
        return details;
    }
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

  protected:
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

  private:
    static atx_image_options with_layers(atx_image_options options) {
        options.layered = 1;
        return options;
    }
};

/* Asks an adjoint to add to its texels, and not replace them. */
inline constexpr struct accumulate_t {
} accumulate;

template <class Texel, int Rank, atx_filter Filter = ATX_LINEAR>
class texture : public detail::handle<atx_texture, atx_texture_release> {
  public:
    explicit texture(const image<Texel, Rank> &texels, const sampler<Filter> &rules = {})
        : handle(atx_texture_create, texels.get(), &rules) {}
    explicit texture(const layered<Texel, Rank> &texels, const sampler<Filter> &rules = {})
        : handle(atx_texture_create, texels.get(), &rules) {}

    /* The view is valid while the texture lives, so a temporary texture gives none. */
    atx::view<Texel, Rank, Filter> view() const & {
        return detail::accessor<atx::view<Texel, Rank, Filter>, atx_view>(atx_texture_view_in,
                                                                          get());
    }
    void view() const && = delete;

    /* atx_sample and atx_warp. */
    template <class Value, int PointsRank>
    void sample(const atx_array &points, const array<Value, PointsRank> &values,
                const atx_options *options = nullptr) const {
        static_assert(!std::is_const_v<Value>, "the values are written");
        check(atx_sample(get(), &points, &values, options));
    }
    template <class Value, int OutputRank>
    void warp(const atx_map &map, const array<Value, OutputRank> &output,
              const atx_options *options = nullptr) const {
        static_assert(OutputRank == Rank || OutputRank == Rank + 1,
                      "the output has the texture's rank, and one more axis for layers");
        static_assert(!std::is_const_v<Value>, "the output is written");
        check(atx_warp(get(), &map, &output, options));
    }

    /* atx_gradient and atx_hessian. Any result but the last may be nullptr. */
    void gradient(const atx_array &points, detail::written values, detail::written jacobian,
                  const atx_options *options = nullptr) const {
        check(atx_gradient(get(), &points, values, jacobian, options));
    }
    void hessian(const atx_array &points, detail::written values, detail::written jacobian,
                 detail::written second, const atx_options *options = nullptr) const {
        check(atx_hessian(get(), &points, values, jacobian, second, options));
    }

    /* atx_adjoint and atx_gradient_adjoint. */
    void adjoint(const atx_array &points, const atx_array &values, detail::written texels,
                 const atx_options *options = nullptr) const {
        check(atx_adjoint(get(), &points, &values, texels, options));
    }
    void adjoint(accumulate_t, const atx_array &points, const atx_array &values,
                 detail::written texels, const atx_options *options = nullptr) const {
        const atx_options adding = accumulating(options);
        adjoint(points, values, texels, &adding);
    }
    void gradient_adjoint(const atx_array &points, const atx_array &jacobian,
                          detail::written texels, const atx_options *options = nullptr) const {
        check(atx_gradient_adjoint(get(), &points, &jacobian, texels, options));
    }
    void gradient_adjoint(accumulate_t, const atx_array &points, const atx_array &jacobian,
                          detail::written texels, const atx_options *options = nullptr) const {
        const atx_options adding = accumulating(options);
        gradient_adjoint(points, jacobian, texels, &adding);
    }

    atx_texture_details info() const {
        auto details = defaults<atx_texture_details>();
        check(atx_texture_info(get(), &details));
        return details;
    }

  private:
    static atx_options accumulating(const atx_options *given) {
        atx_options options = given ? *given : defaults<atx_options>();
        options.accumulate = 1;
        return options;
    }
};

/* ---- Accessors over the caller's memory, which need no device ---- */

template <class Texel, int Rank, atx_filter Filter = ATX_LINEAR>
auto view_from_array(const array<Texel, Rank> &texels, const sampler<Filter> &rules = {}) {
    return detail::accessor<view<std::remove_const_t<Texel>, Rank, Filter>, atx_view>(
        atx_view_from_array_in, &texels, &rules);
}

template <class Texel, int Rank>
auto surface_from_array(const array<Texel, Rank> &texels) {
    static_assert(!std::is_const_v<Texel>, "a surface needs memory that may be written");
    return detail::accessor<surface<Texel, Rank>, atx_surface>(atx_surface_from_array_in, &texels);
}

} // namespace atx

#endif
#endif
