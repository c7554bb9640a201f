/* The several-points calls of a user's kernel, through the stages of a batch call. They have no
 * thread's scratch, so they work on the stack. */
#ifndef ANYTEX_CPU_VECTOR_POINTS_H
#define ANYTEX_CPU_VECTOR_POINTS_H

#include "cpu/vector/direct.h"

/* Points first .. first + count - 1, where count is at most ATX_BLOCK. */
#define READ_POINTS(bits)                                                                          \
    STAGE void read_points##bits(const atx_view *view, const atx_points *p, int64_t first,         \
                                 int count) {                                                      \
        footprint f;                                                                               \
        atx_vf##bits##_work w;                                                                     \
        atx_vf##bits##_plane planes[ATX_VIEW_RANK];                                                \
        const int vectors = (count + ATX_WIDTH - 1) / ATX_WIDTH;                                   \
        for (int a = 0; a < view->form.rank; a++) {                                                \
            for (int i = 0; i < count; i++)                                                        \
                planes[a].lane[i] = p->position[a][first + i];                                     \
            for (int i = count; i < vectors * ATX_WIDTH; i++)                                      \
                planes[a].lane[i] = planes[a].lane[0];                                             \
        }                                                                                          \
        f.ahead = 0;                                                                               \
        for (int v = 0; v < vectors; v++)                                                          \
            f.wanted[v] = (const char *)&f;                                                        \
        atx_vf##bits##_locate(&f, &w, NULL, planes, vectors, view->coords, view);                  \
        atx_vf##bits##_read_group(&f, &w, view, 0, p->channels);                                   \
        for (int c = 0; c < p->channels; c++) {                                                    \
            for (int v = 0; v < vectors; v++) {                                                    \
                const atx_vf32 values = atx_vf##bits##_to_f32(w.values[c][v]);                     \
                put_lanes(p->values + (int64_t)c * p->count + first + v * ATX_WIDTH, values,       \
                          count - v * ATX_WIDTH);                                                  \
            }                                                                                      \
        }                                                                                          \
    }

ATX_FN void put_lanes(float *to, atx_vf32 values, int count) {
    if (count >= ATX_WIDTH)
        memcpy(to, &values, sizeof values);
    else
        memcpy(to, &values, sizeof(float) * count);
}

READ_POINTS(32)
READ_POINTS(64)

static void run_points(const atx_view *view, const atx_points *p) {
    for (int64_t first = 0; first < p->count; first += ATX_BLOCK) {
        const int count = atx_i32_min((int)(p->count - first), ATX_BLOCK);
        (atx_type_is_wide(view->form.type) ? read_points64 : read_points32)(view, p, first, count);
    }
}

#endif
