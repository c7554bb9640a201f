/* The ray caster of rays.hpp under Kokkos, in its default execution space. */
#include <anytex/kokkos.hpp>

#include "rays.hpp"

static int draw() {
    using namespace rays;
    using box = Kokkos::MDRangePolicy<Kokkos::Rank<3>>;
    const Kokkos::DefaultExecutionSpace space;
    const Kokkos::View<float ***> density("density", fine, fine, fine),
        field("field", coarse, coarse, coarse);
    Kokkos::parallel_for(
        box(space, {0, 0, 0}, {fine, fine, fine}),
        KOKKOS_LAMBDA(int k, int j, int i) { density(k, j, i) = density_at(k, j, i); });
    Kokkos::parallel_for(
        box(space, {0, 0, 0}, {coarse, coarse, coarse}),
        KOKKOS_LAMBDA(int k, int j, int i) { field(k, j, i) = field_at(k, j, i); });

    /* The large source is copied, so that CUDA reads it through the texture units. The small one is
     * read where it lies. */
    const auto owned = atx::texture_of(space, density, sampler<ATX_LINEAR>());
    const scene sources = {owned.view(), atx::view_of(field, sampler<ATX_BSPLINE>())};

    const Kokkos::View<colour **, Kokkos::LayoutRight> picture("picture", height, width);
    Kokkos::parallel_for(
        Kokkos::RangePolicy<>(space, 0, width * height), KOKKOS_LAMBDA(int pixel) {
            picture(pixel / width, pixel % width) = sources.cast(pixel / width, pixel % width);
        });
    const auto on_host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), picture);
    return write_picture([&](int row) { return &on_host(row, 0); });
}

int main(int count, char **words) try {
    const Kokkos::ScopeGuard guard(count, words);
    return draw();
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
