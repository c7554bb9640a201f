/* The handle of a texture, with the batch calls. */
#ifndef ANYTEX_DETAIL_CPP_TEXTURE_HPP
#define ANYTEX_DETAIL_CPP_TEXTURE_HPP

#include "anytex/detail/cpp/image.hpp"
#include "anytex/detail/cpp/map.hpp"

namespace atx {

/* Asks an adjoint to add to its texels, and not replace them. */
inline constexpr struct accumulate_t {
} accumulate;

template <class Texel, int Rank, atx_filter Filter = ATX_LINEAR, atx_coords Coords = at_run_time,
          address_modes Address = at_run_time>
class texture : public detail::handle<atx_texture, atx_texture_release> {
  public:
    using view_type = atx::view<Texel, Rank, Filter, Coords, Address>;

    explicit texture(const image<Texel, Rank> &texels,
                     const sampler<Filter, Coords, Address> &rules = {})
        : handle(atx_texture_create, texels.get(), &rules) {}
    explicit texture(const layered<Texel, Rank> &texels,
                     const sampler<Filter, Coords, Address> &rules = {})
        : handle(atx_texture_create, texels.get(), &rules) {}

    /* The view is valid while the texture lives, so a temporary texture gives none. */
    view_type view() const & {
        return detail::accessor<view_type, atx_view>(atx_texture_view_in, get());
    }
    void view() const && = delete;

    /* The batch calls have the names and arguments of the C calls. */
    void sample(const atx_array &points, detail::written values,
                const atx_options *options = nullptr) const {
        check(atx_sample(get(), &points, values, options));
    }
    void sample_lod(const atx_array &points, const atx_array &lods, detail::written values,
                    const atx_options *options = nullptr) const {
        check(atx_sample_lod(get(), &points, &lods, values, options));
    }
    void sample_grad(const atx_array &points, const atx_array &derivatives, detail::written values,
                     const atx_options *options = nullptr) const {
        check(atx_sample_grad(get(), &points, &derivatives, values, options));
    }
    void warp(const atx_map &by, detail::written output,
              const atx_options *options = nullptr) const {
        check(atx_warp(get(), &by, output, options));
    }
    void warp(const map<Rank> &by, detail::written output,
              const atx_options *options = nullptr) const {
        by.pass_to([&](const atx_map *first) { return atx_warp(get(), first, output, options); });
    }
    void resize(detail::written output, const atx_options *options = nullptr) const {
        check(atx_resize(get(), output, options));
    }

    /* Any result but the last may be nullptr. */
    void gradient(const atx_array &points, detail::written values, detail::written jacobian,
                  const atx_options *options = nullptr) const {
        check(atx_gradient(get(), &points, values, jacobian, options));
    }
    void hessian(const atx_array &points, detail::written values, detail::written jacobian,
                 detail::written second, const atx_options *options = nullptr) const {
        check(atx_hessian(get(), &points, values, jacobian, second, options));
    }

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

    void point_adjoint(const atx_array &points, const atx_array &values, detail::written gradients,
                       const atx_options *options = nullptr) const {
        check(atx_point_adjoint(get(), &points, &values, gradients, options));
    }
    /* Either result may be nullptr. */
    void backward(const atx_array &points, const atx_array &values, detail::written texels,
                  detail::written gradients, const atx_options *options = nullptr) const {
        check(atx_backward(get(), &points, &values, texels, gradients, options));
    }

    /* A cudaTextureObject_t that lives as long as the texture. */
    uint64_t cuda_object() const {
        uint64_t object = 0;
        check(atx_cuda_texture_object(get(), &object));
        return object;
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

} // namespace atx

#endif
