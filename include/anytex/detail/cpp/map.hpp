/* A chain of maps that owns its matrices, formulas and functions. */
#ifndef ANYTEX_DETAIL_CPP_MAP_HPP
#define ANYTEX_DETAIL_CPP_MAP_HPP

#include <atomic>
#include <exception>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "anytex/detail/cpp/descriptors.hpp"

namespace atx {

/* From an output texel's centre to a position in a texture of that rank, x first. `coords` is the
 * kind of coordinates in which a map works, with the defaults of atx_map. */
template <int Rank>
class map {
    static constexpr unsigned axes = Rank;

  public:
    /* Replaces `count` positions in place: positions[axis][i]. Several threads call it at once. */
    using function = std::function<void(int64_t count, double *const *positions)>;

    map() : map(ATX_MAP_IDENTITY, ATX_COORDS_DEFAULT) {}

    static map affine(const double (&matrix)[axes][axes + 1],
                      atx_coords coords = ATX_COORDS_DEFAULT) {
        return with_matrix(ATX_MAP_AFFINE, matrix, coords);
    }
    static map perspective(const double (&matrix)[axes + 1][axes + 1],
                           atx_coords coords = ATX_COORDS_DEFAULT) {
        return with_matrix(ATX_MAP_PERSPECTIVE, matrix, coords);
    }
    static map formula(std::string text, atx_coords coords = ATX_COORDS_DEFAULT) {
        map made(ATX_MAP_FORMULA, coords);
        made.steps_[0].formula = std::move(text);
        return made;
    }
    /* If the function throws, the warp stops and throws the same. */
    static map callback(function move, atx_coords coords = ATX_COORDS_DEFAULT) {
        map made(ATX_MAP_CALLBACK, coords);
        made.steps_[0].move = std::move(move);
        return made;
    }

    /* These two borrow their texture, which has a channel for each axis, so they refuse a
     * temporary. */
    using any_texture = detail::handle<atx_texture, atx_texture_release>;
    static map field(const any_texture &positions, atx_coords coords = ATX_COORDS_DEFAULT) {
        return map(ATX_MAP_FIELD, coords, positions.get());
    }
    static map displacement(const any_texture &offsets, atx_coords coords = ATX_COORDS_DEFAULT) {
        return map(ATX_MAP_DISPLACEMENT, coords, offsets.get());
    }

    static void field(const any_texture &&, atx_coords = 0) = delete;
    static void displacement(const any_texture &&, atx_coords = 0) = delete;

    /* The chain that applies `next` to this map's result. */
    map then(const map &next) const {
        map both = *this;
        both.steps_.insert(both.steps_.end(), next.steps_.begin(), next.steps_.end());
        return both;
    }

    /* The part of a source of those sizes that one part of a warp's output reads. */
    atx_part bounds(const atx_sampler &rules, const atx_part &output,
                    per_axis<int64_t, Rank> whole) const {
        auto source = defaults<atx_part>();
        source.rank = Rank;
        detail::put_x_first<Rank, x_first>(whole, source.whole);
        pass_to(
            [&](const atx_map *first) { return atx_map_bounds(first, &rules, &output, &source); });
        return source;
    }

    /* Makes a C call with the chain as atx_map descriptors, and throws its failure. */
    template <class Call>
    void pass_to(Call call) const {
        failure caught;
        std::vector<atx_map> chain(steps_.size());
        std::vector<caller> callers(steps_.size());
        for (size_t i = 0; i < chain.size(); i++) {
            const step &own = steps_[i];
            chain[i] = own.plain;
            chain[i].next = i + 1 < chain.size() ? &chain[i + 1] : nullptr;
            chain[i].matrix = own.matrix.empty() ? nullptr : own.matrix.data();
            chain[i].formula = own.plain.kind == ATX_MAP_FORMULA ? own.formula.c_str() : nullptr;
            callers[i] = {&own.move, &caught};
            chain[i].callback = own.move ? call_back : nullptr;
            chain[i].user = own.move ? &callers[i] : nullptr;
        }
        const atx_status status = call(chain.data());
        if (caught.exception)
            std::rethrow_exception(caught.exception);
        check(status);
    }

  private:
    struct step {
        atx_map plain = defaults<atx_map>();
        std::vector<double> matrix;
        std::string formula;
        function move;
    };
    struct failure {
        std::atomic<bool> is_taken{false};
        std::exception_ptr exception;
    };
    struct caller {
        const function *move;
        failure *caught;
    };

    map(atx_map_kind kind, atx_coords coords, atx_texture *texture = nullptr) : steps_(1) {
        steps_[0].plain.kind = kind;
        steps_[0].plain.coords = coords;
        steps_[0].plain.field = texture;
    }

    template <class Matrix>
    static map with_matrix(atx_map_kind kind, const Matrix &matrix, atx_coords coords) {
        map made(kind, coords);
        for (const auto &row : matrix)
            made.steps_[0].matrix.insert(made.steps_[0].matrix.end(), row, row + axes + 1);
        return made;
    }

    /* An exception must not pass through the library's frames. */
    static int call_back(void *user, int64_t count, double *const *positions) noexcept {
        const caller &own = *static_cast<const caller *>(user);
        try {
            (*own.move)(count, positions);
            return 0;
        } catch (...) {
            if (!own.caught->is_taken.exchange(true))
                own.caught->exception = std::current_exception();
            return 1;
        }
    }

    std::vector<step> steps_;
};

} // namespace atx

#endif
