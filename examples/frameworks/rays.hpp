/* What the examples in this folder share: a ray caster in the manner of ISAAC, which draws a
 * simulation's fields where they lie. It has two sources of different resolution, a plasma's
 * density and the strength of a field that drives it, and each has its own filter and colours.
 *
 * Each program writes the picture to standard output as a PFM file. Every product that is added to
 * is an fmaf, so all of them give the same bits. */
#ifndef EXAMPLES_FRAMEWORKS_RAYS_HPP
#define EXAMPLES_FRAMEWORKS_RAYS_HPP

#include <anytex/kernel.hpp>
#if !ATX_RTC
#include <cmath>
#endif

namespace rays {

constexpr int width = 512, height = 384, steps = 256;
constexpr int fine = 96, coarse = 20; /* the sources' sides */

struct colour {
    float red, green, blue;
};

/* The same position, from 0 to 1, serves both sources. */
template <atx_filter Filter>
using source = atx::view<float, 3, Filter, ATX_NORMALIZED, ATX_BORDER, atx::x_last>;

/* Where cell i of a side has its centre, from -1 to 1. */
ATX_INLINE float centre(int i, int side) { return fmaf(float(i), 2.0f / side, 1.0f / side - 1); }

/* 1 where the square of a distance is 0, and 0 from where it is 1 / sharpness. */
ATX_INLINE float bump(float square, float sharpness) {
    const float rest = fmaxf(fmaf(square, -sharpness, 1), 0);
    return rest * rest;
}

/* The walls of three bubbles, which follow a pulse along x. */
ATX_INLINE float density_at(int k, int j, int i) {
    const float x = centre(i, fine), y = centre(j, fine), z = centre(k, fine);
    float most = 0;
    for (int bubble = 0; bubble < 3; bubble++) {
        const float along = x + fmaf(float(bubble), 0.48f, -0.3f),
                    radius = fmaf(float(bubble), -0.09f, 0.4f);
        const float off = fmaf(-radius, radius, fmaf(along, along, fmaf(y, y, z * z)));
        most = fmaxf(most, bump(off * off, fmaf(float(bubble), 2500, 1200)));
    }
    return most;
}

ATX_INLINE float field_at(int k, int j, int i) {
    const float x = centre(i, coarse) - 0.6f, y = centre(j, coarse), z = centre(k, coarse);
    return bump(fmaf(3 * x, x, fmaf(y, y, z * z)), 4);
}

struct scene {
    source<ATX_LINEAR> density;
    source<ATX_BSPLINE> field;

    /* Blends the sources' colours from front to back. */
    ATX_MEMBER colour cast(int row, int column) const {
        const float right = fmaf(float(column), 1.1f / width, -0.55f),
                    up = fmaf(float(row), 1.1f / width, -0.41f);
        float x = fmaf(right, 0.9f, 0.24f), y = fmaf(right, -0.4359f, -0.04f), clear = 1;
        const float z = up + 0.5f;
        colour sum = {0, 0, 0};
        for (int step = 0; step < steps && clear > 0.01f; step++) {
            const float amounts[] = {density(z, y, x), field(z, y, x)},
                        opacities[] = {0.07f, 0.05f};
            const colour colours[] = {{0.25f, 0.65f, 1}, {1, fmaf(amounts[1], 0.9f, 0.2f), 0.1f}};
            for (int which = 0; which < 2; which++) {
                const float share = amounts[which] * opacities[which];
                sum = {fmaf(clear * share, colours[which].red, sum.red),
                       fmaf(clear * share, colours[which].green, sum.green),
                       fmaf(clear * share, colours[which].blue, sum.blue)};
                clear = fmaf(-share, clear, clear);
            }
            x += 0.4359f * 1.2f / steps, y += 0.9f * 1.2f / steps;
        }
        return sum;
    }
};

} // namespace rays

#if !ATX_RTC
#include <anytex/anytex.hpp>
#include <cstdio>
#include <vector>

namespace rays {

template <atx_filter Filter>
using sampler = atx::sampler<Filter, ATX_NORMALIZED, ATX_BORDER>;

/* These two serve the programs that have no framework's arrays. */
inline std::vector<float> cells_of(int side, float (*value_at)(int, int, int)) {
    std::vector<float> cells;
    for (int cell = 0; cell < side * side * side; cell++)
        cells.push_back(value_at(cell / side / side, cell / side % side, cell % side));
    return cells;
}
template <atx_filter Filter>
source<Filter> source_over(const float *cells, int side, atx_memory memory) {
    const auto x_first = atx::view_from_array(
        atx::array<const float, 3>(cells, {side, side, side}, memory), sampler<Filter>());
    return source<Filter>(*x_first.get());
}

/* `row(j)` gives the address of a row of the picture on the host. */
template <class Rows>
int write_picture(Rows row) {
    bool is_written = std::printf("PF\n%d %d\n-1\n", width, height) > 0;
    for (int j = 0; j < height; j++)
        is_written &= std::fwrite(row(j), sizeof(colour), width, stdout) == width;
    return is_written ? 0 : 1;
}

} // namespace rays
#endif

#endif
