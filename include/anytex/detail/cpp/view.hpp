/* The accessor that reads. */
#ifndef ANYTEX_DETAIL_CPP_VIEW_HPP
#define ANYTEX_DETAIL_CPP_VIEW_HPP

#include "anytex/detail/cpp/settings.hpp"

namespace atx {

/* A sample with its derivatives along each axis, in the accessor's order. */
template <class Value, int Rank>
struct with_gradient {
    Value value;
    Value gradient[unsigned{Rank}];
};
template <class Value, int Rank>
struct with_hessian {
    Value value;
    Value gradient[unsigned{Rank}];
    Value hessian[unsigned{Rank}][unsigned{Rank}];
};

/* An atx_view, and no more, whose form is known to the compiler. The filter is named as in a typed
 * call, so it includes any ATX_OF_DEGREE and ATX_SKIPPING. */
template <class Texel, int Rank, atx_filter Filter = ATX_LINEAR, atx_coords Coords = at_run_time,
          address_modes Address = at_run_time, indexing Indexing = x_first>
class view {
    static_assert(Rank >= 1 && Rank <= ATX_MAX_RANK, "a texture has one to eight axes");
    static_assert(detail::modes_named(Address) == 0 || detail::modes_named(Address) == Rank,
                  "give atx::each_axis one mode for each axis");
    using format = detail::format_of<Texel>;
    static constexpr unsigned axes = Rank;

  public:
    using texel_type = Texel;
    using value_type = typename format::value;
    using gradient_type = with_gradient<value_type, Rank>;
    using hessian_type = with_hessian<value_type, Rank>;

    view() = default;
    /* A view that is not valid() gives what the C calls give for a wrong one. */
    ATX_MEMBER explicit view(const atx_view &plain) : view_(plain) {
        if (!has_settings(plain)) /* a typed call does not check these */
            view_.key = 0;
    }

    /* Fetches if the coordinates are integers, and samples if they are floats or doubles. */
    template <class... Coordinates>
    ATX_MEMBER detail::read_only<
        detail::choose<(detail::is_integer<Coordinates> && ...), Texel, value_type>>
    operator()(Coordinates... at) const {
        if constexpr ((detail::is_integer<Coordinates> && ...))
            return (*this)[indices<Rank>(at...)];
        else
            return evaluate<0>(position_of(at...).of).value;
    }

    template <class... Reals>
    ATX_MEMBER gradient_type gradient(Reals... at) const {
        return evaluate<1>(position_of(at...).of);
    }
    template <class... Reals>
    ATX_MEMBER hessian_type hessian(Reals... at) const {
        return evaluate<2>(position_of(at...).of);
    }

    /* The texel as it is stored, under the address modes. A spline gives its coefficient. */
    ATX_MEMBER detail::read_only<Texel> operator[](indices<Rank> at) const {
        int index[axes];
        Texel texel;
        static_assert(!is_spline || usual_type == format::type,
                      "a spline's view holds coefficients, and not texels of this type; fetch from "
                      "a texture with another filter");
        detail::put_x_first<Rank, Indexing>(at, index);
        if constexpr (format::type == ATX_F32 && may_also_hold<ATX_F64>)
            if (held_type() == ATX_F64) {
                double wide[unsigned{format::channels}];
                float narrow[unsigned{format::channels}];
                atx_fetch_texel_at(&view_, Rank, ATX_F64, format::channels, index, wide);
                for (int c = 0; c < format::channels; c++)
                    narrow[c] = static_cast<float>(wide[c]);
                ATX_COPY(static_cast<void *>(&texel), narrow, sizeof texel);
                return texel;
            }
        atx_fetch_texel_at(&view_, Rank, format::type, format::channels, index, &texel);
        return texel;
    }

    /* Between mip levels. */
    template <unsigned Axes>
    ATX_MEMBER value_type sample_lod(const float (&at)[Axes], float lod) const {
        const low_position p = low<Axes>(at);
        return value_of(ATX_UNLIKELY(!atx_view_matches(&view_, form_of_levels()))
                            ? atx_refusal()
                            : atx_sample_at_lod_as(&view_, form_of_levels(), ATX_TYPED, p.of[0],
                                                   p.of[1], p.of[2], lod, few));
    }

    /* Over a footprint. derivatives[b][a] is that of coordinate a along direction b. */
    template <unsigned Axes>
    ATX_MEMBER value_type sample_grad(const float (&at)[Axes],
                                      const float (&derivatives)[Axes][Axes]) const {
        const low_position p = low<Axes>(at);
        float steps[axes * axes];
        ATX_UNROLL
        for (int b = 0; b < Rank; b++)
            detail::put_x_first<Rank, Indexing>(derivatives[axis_at(b)], steps + b * Rank);
        return value_of(ATX_UNLIKELY(!atx_view_matches(&view_, form_of_levels()))
                            ? atx_refusal()
                            : atx_sample_by_grad_as(&view_, form_of_levels(), ATX_TYPED, p.of[0],
                                                    p.of[1], p.of[2], steps, few));
    }

    /* Several points, given as one array of coordinates for each axis. On the host, floats take the
     * library's vector code. */
    template <class Real, unsigned Axes>
    ATX_MEMBER void sample_many(int count, Real *const (&at)[Axes], value_type *values) const {
        many<0>(count, at, values);
    }
    template <class Real, unsigned Axes>
    ATX_MEMBER void gradient_many(int count, Real *const (&at)[Axes],
                                  gradient_type *results) const {
        many<1>(count, at, results);
    }

    ATX_MEMBER indices<Rank> extents() const {
        int sizes[axes];
        ATX_UNROLL
        for (int place = 0; place < Rank; place++)
            sizes[place] = atx_size(&view_, axis_at(place));
        return indices<Rank>(sizes);
    }
    ATX_MEMBER int layers() const { return atx_layers(&view_); }
    ATX_MEMBER int levels() const { return atx_levels(&view_); }

    /* The same view, of another layer. */
    ATX_MEMBER view layer(int number) const {
        view one = *this;
        atx_view_choose_layer(&one.view_, number);
        return one;
    }

    /* Whether the view has all that this class's template arguments say. */
    ATX_MEMBER bool valid() const {
        return has_settings(view_) &&
               atx_view_is(&view_, Rank, Filter, held_type(), atx_channels(&view_));
    }

    /* For the calls of anytex/kernel.h, which take x first. It points into this object, so a
     * temporary gives none. */
    ATX_MEMBER const atx_view *get() const & { return &view_; }
    void get() const && = delete;

  private:
    static constexpr atx_coords coords =
        Coords == ATX_COORDS_DEFAULT ? atx_coords{ATX_TEXEL} : Coords;
    static constexpr int outputs = format::outputs, few = outputs == 1 ? 1 : 4;
    static ATX_MEMBER constexpr int axis_at(int place) {
        return detail::axis_at<Rank, Indexing>(place);
    }

    /* The modes past the third axis are in the device's memory, so they are not checked here, and
     * never taken for granted. */
    static ATX_MEMBER bool has_settings(const atx_view &plain) {
        bool has =
            plain.channels == format::channels && (coords == at_run_time || plain.coords == coords);
        ATX_UNROLL
        for (int a = 0; a < ATX_LOW_RANK; a++)
            if (Address != at_run_time && a < Rank)
                has &= detail::has_mode(atx_view_axis_at(&plain, a),
                                        detail::mode_at(Address, axis_at(a)));
        return has;
    }

    /* A spline's view holds coefficients. They are f64 on knots or if the texels need that, and
     * otherwise f32. Only the view knows whether it has knots, or a spline among several filters.
     */
    static constexpr bool is_spline = (Filter & 15) == ATX_SPLINE,
                          may_be_spline = is_spline || (Filter & 15) == ATX_PER_AXIS;
    static constexpr atx_type narrowest = ATX_TYPE_IS(NEEDS_F64, format::type) ? ATX_F64 : ATX_F32;
    static constexpr atx_type usual_type = is_spline ? narrowest : format::type;
    template <atx_type Type>
    static constexpr bool may_also_hold =
        may_be_spline &&Type != usual_type &&
        (Type == narrowest || (Type == ATX_F64 && (coords == at_run_time || coords == ATX_GRID)));

    ATX_MEMBER atx_type held_type() const {
        const atx_type own = atx_key_type(view_.key);
        return (may_also_hold<ATX_F32> && own == ATX_F32) ||
                       (may_also_hold<ATX_F64> && own == ATX_F64)
                   ? own
                   : usual_type;
    }

    /* Levels have no knots. */
    ATX_MEMBER atx_form form_of_levels() const {
        return form(is_spline ? usual_type : held_type(), 0);
    }

    ATX_MEMBER atx_form form(atx_type type, int order) const {
        /* Splines and the like may have rules of their own at the ends. */
        constexpr bool follows_modes = detail::deposits<Filter> && Filter != ATX_PER_AXIS;
        constexpr atx_address address =
            follows_modes && Rank <= ATX_LOW_RANK ? detail::common_mode(Address) : ATX_ANY;
        atx_form known = atx_typed_form(&view_, Rank, Filter, type, order);
        known.coords = ATX_KNOWN_OR(coords, known.coords);
        /* A GPU applies a constant mode to every position, and one that repeats takes a division.
         */
        known.address =
            ATX_ON_DEVICE && address != ATX_ANY && atx_address_repeats(address) ? ATX_ANY : address;
        return known;
    }

    /* A position with x first, in the type of the blend. */
    template <class Real>
    struct position {
        detail::choose<detail::same<Real, double>, double, typename format::real> of[axes];
    };
    template <class Real, class... Reals>
    static ATX_MEMBER position<Real> position_of(Real first, Reals... more) {
        static_assert(1 + sizeof...(Reals) == Rank, "give one coordinate for each axis");
        static_assert(detail::one_of<Real, float, double> && (detail::same<Reals, Real> && ...),
                      "the coordinates of a sample are all floats or all doubles");
        const Real given[] = {first, more...};
        position<Real> at;
        detail::put_x_first<Rank, Indexing>(given, at.of);
        return at;
    }

    struct low_position {
        float of[ATX_LOW_RANK];
    };
    template <unsigned Axes>
    static ATX_MEMBER low_position low(const float *given) {
        static_assert(Axes == Rank, "give one coordinate for each axis");
        static_assert(Rank <= ATX_LOW_RANK && outputs <= 4,
                      "a sample of mip levels has at most three axes and four channels");
        low_position at = {};
        detail::put_x_first<Rank, Indexing>(given, at.of);
        return at;
    }

    static ATX_MEMBER value_type value_of(atx_vec4 four) {
        const float numbers[] = {four.x, four.y, four.z, four.w};
        return format::value_at(numbers);
    }

    struct value_alone {
        value_type value;
    };
    template <int Order>
    using result = detail::choose<Order == 0, value_alone,
                                  detail::choose<Order == 1, gradient_type, hessian_type>>;

    /* Whether kernel.h has a call for this that gives an atx_vec4. Those are the quickest. */
    template <class Real, int Order>
    static constexpr bool
        fits_vec4 = detail::same<Real, float> &&detail::same<typename format::real, float> &&Rank <=
                        ATX_LOW_RANK &&Order < 2 &&
                    outputs <= (Order ? 1 : 4);

    template <int Order, class Real>
    ATX_MEMBER result<Order> evaluate(const Real *at) const {
        if constexpr (may_also_hold<ATX_F32>)
            if (held_type() == ATX_F32)
                return evaluate_as<ATX_F32, Order>(at);
        if constexpr (may_also_hold<ATX_F64>)
            if (held_type() == ATX_F64)
                return evaluate_as<ATX_F64, Order>(at);
        return evaluate_as<usual_type, Order>(at);
    }

    template <atx_type Type, int Order, class Real>
    ATX_MEMBER result<Order> evaluate_as(const Real *at) const {
        constexpr unsigned room = outputs;
        Real values[room < 4 ? 4 : room] = {}, jacobian[Order > 0 ? room * axes + 2 : 1] = {},
                                   second[Order > 1 ? room * axes * axes : 1] = {};
        if constexpr (fits_vec4<Real, Order>) {
            const atx_vec4 four =
                atx_vec4_at(&view_, form(Type, Order),
                            coords == at_run_time ? ATX_TYPED : ATX_TYPED_WITH_COORDS, few, at[0],
                            at[Rank > 1], at[Rank > 2 ? 2 : 0]);
            Real *const first = Order ? jacobian : values;
            first[0] = four.x, first[1] = four.y, first[2] = four.z;
            values[Order ? 0 : 3] = four.w;
        } else {
            const int count = outputs == format::channels ? outputs : atx_channels(&view_);
            const atx_results to = {values,
                                    Order > 0 ? jacobian : nullptr,
                                    Order > 1 ? second : nullptr,
                                    detail::same<Real, double>,
                                    count,
                                    outputs};
            if (ATX_LIKELY(atx_view_matches(&view_, form(Type, Order))))
                atx_evaluate_form(&view_, form(Type, Order), at, to);
            else
                atx_refuse_all(Rank,
                               {to.values, to.jacobian, to.hessian, to.doubles, outputs, outputs});
        }
        result<Order> all;
        all.value = format::value_at(values);
        if constexpr (Order > 0) {
            ATX_UNROLL
            for (int a = 0; a < Rank; a++)
                all.gradient[a] = format::value_at(jacobian + axis_at(a), Rank);
        }
        if constexpr (Order > 1) {
            ATX_UNROLL
            for (int i = 0; i < Rank * Rank; i++)
                all.hessian[i / Rank][i % Rank] = format::value_at(
                    second + axis_at(i / Rank) * Rank + axis_at(i % Rank), Rank * Rank);
        }
        return all;
    }

    template <int Order, class Real, unsigned Axes, class Result>
    ATX_MEMBER void many(int count, Real *const (&given)[Axes], Result *results) const {
        using real = detail::choose<detail::one_of<Real, float, const float>, float, double>;
        static_assert(Axes == Rank && detail::one_of<Real, real, const real>,
                      "give one array of floats for each axis, or of doubles");
        const real *at[axes];
        detail::put_x_first<Rank, Indexing>(given, at);
        if constexpr (!ATX_ON_DEVICE && fits_vec4<real, Order>)
            if (ATX_LIKELY(atx_view_matches(&view_, form(held_type(), Order))))
                return many_in_vectors<Order>(count, at[0], at[Rank > 1], at[Rank > 2 ? 2 : 0],
                                              results);
        for (int i = 0; i < count; i++) {
            position<real> point;
            ATX_UNROLL
            for (int a = 0; a < Rank; a++)
                point.of[a] = at[a][i];
            if constexpr (Order == 0)
                results[i] = evaluate<0>(point.of).value;
            else
                results[i] = evaluate<1>(point.of);
        }
    }

    /* The library gives a plane for each number, so any other result goes through a buffer. */
    template <int Order, class Result>
    ATX_MEMBER void many_in_vectors(int count, const float *x, const float *y, const float *z,
                                    Result *results) const {
        if constexpr (detail::same<Result, float>) {
            atx_many(&view_, Rank, ATX_MANY_FIRST, count, x, y, z, results);
        } else {
            constexpr int most = 256, wanted = Order     ? ATX_MANY_GRADIENT
                                               : few > 1 ? ATX_MANY_FOUR
                                                         : ATX_MANY_FIRST;
            float planes[4 * most];
            for (int done = 0, now = 0; done < count; done += now) {
                now = atx_i32_min(count - done, most);
                atx_many(&view_, Rank, wanted, now, x + done, y + done, z + done, planes);
                for (int i = 0; i < now; i++) {
                    if constexpr (Order == 0) {
                        results[done + i] = format::value_at(planes + i, now);
                    } else {
                        results[done + i].value = format::value_at(planes + Rank * now + i);
                        ATX_UNROLL
                        for (int a = 0; a < Rank; a++)
                            results[done + i].gradient[a] =
                                format::value_at(planes + axis_at(a) * now + i);
                    }
                }
            }
        }
    }

    atx_view view_{};
};

} // namespace atx

#endif
