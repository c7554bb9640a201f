/* Shares a picture's tiles among threads. */
#include "scene.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct work {
    const scene *world;
    tile_caster *cast;
    uint8_t *pixels;
    int across, tiles;
    atomic_int next;
} work;

static bool cast_next(work *all) {
    const int tile = atomic_fetch_add(&all->next, 1);
    if (tile < all->tiles)
        all->cast(all->world, tile % all->across * CPU_TILE, tile / all->across * CPU_TILE,
                  all->pixels);
    return tile + 1 < all->tiles;
}

static void *take_tiles(void *shared) {
    while (cast_next(shared))
        continue;
    return NULL;
}

/* The library has already asked the processor, and read ANYTEX_ISA. */
static tile_caster *caster_for(atx_path path) {
#if RENDER_HAVE_AVX2
    if (path == ATX_PATH_AVX2 || path == ATX_PATH_AVX512)
        return cast_tile_avx2;
#endif
    (void)path;
    return cast_tile_portable;
}

static int tiles_along(int pixels) { return (pixels + CPU_TILE - 1) / CPU_TILE; }

/* A thread that cannot start leaves its share to the others. */
void cast_on_cpu(const scene *world, const render_job *job, atx_path path, int threads,
                 uint8_t *pixels) {
    const int across = tiles_along(world->width);
    work all = {world, caster_for(path), pixels, across, across * tiles_along(world->height), 0};
    const int wanted = (threads < all.tiles ? threads : all.tiles) - 1;
    pthread_t *helpers = wanted > 0 ? malloc((size_t)wanted * sizeof *helpers) : NULL;
    int started = 0;
    while (helpers && started < wanted &&
           pthread_create(&helpers[started], NULL, take_tiles, &all) == 0)
        started++;
    while (cast_next(&all))
        render_tell(job, (double)all.next / all.tiles);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    free(helpers);
}
