/* The ray caster of rays.hpp with no framework, which gives the picture that the others must.
 *     c++ -std=c++17 -O2 -mavx2 -mfma -ffp-contract=off rays_cpu.cpp -lanytex */
#include "rays.hpp"

using namespace rays;

int main() try {
    const std::vector<float> density = cells_of(fine, density_at),
                             field = cells_of(coarse, field_at);
    const scene sources = {source_over<ATX_LINEAR>(density.data(), fine, ATX_HOST),
                           source_over<ATX_BSPLINE>(field.data(), coarse, ATX_HOST)};
    std::vector<colour> picture;
    for (int pixel = 0; pixel < width * height; pixel++)
        picture.push_back(sources.cast(pixel / width, pixel % width));
    return write_picture([&](int row) { return picture.data() + row * width; });
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
