/* The loops that launch.py times. They are in C because a call from Python costs as much as a
 * launch. Each returns the first failure's status, or 0. */
#include <stddef.h>

typedef int (*sample_function)(void *texture, const void *points, const void *values,
                               const void *options);
typedef int (*launch_function)(void *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                               unsigned block_x, unsigned block_y, unsigned block_z,
                               unsigned shared_bytes, void *stream, void **arguments, void **extra);

int repeat_sample(int count, sample_function sample, void *texture, const void *points,
                  const void *values) {
    int status = 0;
    for (int i = 0; i < count && status == 0; i++)
        status = sample(texture, points, values, NULL);
    return status;
}

int repeat_launch(int count, launch_function launch, void *kernel) {
    int status = 0;
    for (int i = 0; i < count && status == 0; i++)
        status = launch(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    return status;
}
