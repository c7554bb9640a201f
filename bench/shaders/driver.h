/* Runs a shader off screen. opengl.c and vulkan.c each define these, for drivers.py.
 *
 * The shader reads a storage buffer at binding 0, writes one at binding 1, and has its textures at
 * the bindings after those. A call that fails returns 0, and leaves a message in driver_error. */
#ifndef BENCH_SHADERS_DRIVER_H
#define BENCH_SHADERS_DRIVER_H

#include <stdint.h>

enum { BUFFERS = 2, MOST_TEXTURES = 4 };

/* The constants are those of the driver's API. */
typedef struct texture {
    const void *texels;
    int64_t bytes;
    uint32_t size[3];
    uint32_t target, format, filter, address[3];
    uint32_t upload_format, upload_type; /* OpenGL's */
} texture;

/* GLSL for OpenGL, and SPIR-V for Vulkan. */
typedef struct code {
    const char *start;
    int64_t bytes;
} code;

typedef struct job {
    code shader;
    code vertex_shader; /* if there is one, `shader` is a fragment shader */
    void *buffer[BUFFERS];
    int64_t buffer_bytes[BUFFERS];
    uint32_t width, height; /* in workgroups, or in fragments */
    uint32_t texture_count;
    texture textures[MOST_TEXTURES];
} job;

typedef struct program program;

const char *driver_error(void);

/* Opens the first device, and returns its description. `embedded` asks for OpenGL ES. */
const char *driver_open(int embedded);

/* Compiles the job and uploads its data. The job must outlive the program. */
program *driver_load(const job *work);

/* Runs it so many times, and waits. */
int driver_run(program *loaded, int times);

/* Copies the written buffer back to the job's. */
int driver_read(program *loaded);

void driver_release(program *loaded);

#endif
