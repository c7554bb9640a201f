/* Three slices through the sources, read with the library's batch call. */
#ifndef ANYTEX_RENDER_SLICES_H
#define ANYTEX_RENDER_SLICES_H

#include "volume.h"

/* `volumes` have their textures. */
bool slices_draw(const render_job *job, const volume *volumes, uint8_t *pixels,
                 render_outcome *outcome);

#endif
