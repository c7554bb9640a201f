/* driver.h for OpenGL 4.3 and OpenGL ES 3.1, through EGL. Their calls are the same here. */
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

struct program {
    const job *work;
    GLuint linked, buffers[BUFFERS], textures[MOST_TEXTURES], framebuffer, vertices;
};

static char message[4096];
static EGLDisplay display;
static EGLContext context;

const char *driver_error(void) { return message; }

static int succeeded(const char *what) {
    const GLenum error = glGetError();
    if (error)
        (void)snprintf(message, sizeof message, "%s gave OpenGL's error 0x%x", what, error);
    return !error;
}

/* A process may have a context of each API. */
static int make_current(void) {
    return eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE;
}

static int open_context(EGLenum api, EGLint major, EGLint minor) {
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, major, EGL_CONTEXT_MINOR_VERSION, minor,
                              EGL_NONE};
    return eglBindAPI(api) &&
           (context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version)) &&
           make_current();
}

/* A driver that was built without OpenGL ES still compiles its shaders, under OpenGL 4.5. */
const char *driver_open(int embedded) {
    const PFNEGLQUERYDEVICESEXTPROC list =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT device;
    EGLint count = 0;
    if (list && list(1, &device, &count) && count > 0 &&
        (display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL)) &&
        eglInitialize(display, NULL, NULL) &&
        ((embedded && open_context(EGL_OPENGL_ES_API, 3, 1)) ||
         open_context(EGL_OPENGL_API, 4, embedded ? 5 : 3))) {
        (void)snprintf(message, sizeof message, "%s, %s", glGetString(GL_RENDERER),
                       glGetString(GL_VERSION));
        return message;
    }
    (void)snprintf(message, sizeof message, "EGL gave no context (error 0x%x)", eglGetError());
    return NULL;
}

static int attach(GLuint linked, GLenum stage, code source) {
    const GLuint shader = glCreateShader(stage);
    GLint is_compiled, length = (GLint)source.bytes;
    glShaderSource(shader, 1, &source.start, &length);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    glGetShaderInfoLog(shader, sizeof message, NULL, message);
    glAttachShader(linked, shader);
    glDeleteShader(shader);
    return is_compiled;
}

static int link_shaders(GLuint linked, const job *work) {
    const int draws = work->vertex_shader.bytes > 0;
    if ((draws && !attach(linked, GL_VERTEX_SHADER, work->vertex_shader)) ||
        !attach(linked, draws ? GL_FRAGMENT_SHADER : GL_COMPUTE_SHADER, work->shader))
        return 0;
    GLint is_linked;
    glLinkProgram(linked);
    glGetProgramiv(linked, GL_LINK_STATUS, &is_linked);
    glGetProgramInfoLog(linked, sizeof message, NULL, message);
    return is_linked;
}

static void upload(GLuint name, const texture *t) {
    const GLenum wraps[] = {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R};
    glBindTexture(t->target, name);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    if (t->target == GL_TEXTURE_2D)
        glTexImage2D(t->target, 0, t->format, t->size[0], t->size[1], 0, t->upload_format,
                     t->upload_type, t->texels);
    else
        glTexImage3D(t->target, 0, t->format, t->size[0], t->size[1], t->size[2], 0,
                     t->upload_format, t->upload_type, t->texels);
    glTexParameteri(t->target, GL_TEXTURE_MIN_FILTER, t->filter);
    glTexParameteri(t->target, GL_TEXTURE_MAG_FILTER, t->filter);
    for (int a = 0; a < 3; a++)
        glTexParameteri(t->target, wraps[a], t->address[a]);
}

program *driver_load(const job *work) {
    program *p = make_current() ? calloc(1, sizeof *p) : NULL;
    if (!p)
        return NULL;
    p->work = work;
    p->linked = glCreateProgram();
    glGenTextures(MOST_TEXTURES, p->textures);
    for (uint32_t i = 0; i < work->texture_count; i++)
        upload(p->textures[i], &work->textures[i]);
    glGenBuffers(BUFFERS, p->buffers);
    for (int i = 0; i < BUFFERS; i++) {
        glBindBuffer(GL_SHADER_STORAGE_BUFFER, p->buffers[i]);
        glBufferData(GL_SHADER_STORAGE_BUFFER, work->buffer_bytes[i], work->buffer[i],
                     GL_STATIC_COPY);
    }
    glGenVertexArrays(1, &p->vertices);
    glGenFramebuffers(1, &p->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, p->framebuffer);
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_WIDTH, work->width);
    glFramebufferParameteri(GL_FRAMEBUFFER, GL_FRAMEBUFFER_DEFAULT_HEIGHT, work->height);
    if (succeeded("the upload") && link_shaders(p->linked, work))
        return p;
    driver_release(p);
    return NULL;
}

int driver_run(program *loaded, int times) {
    const job *work = loaded->work;
    make_current();
    glUseProgram(loaded->linked);
    for (int i = 0; i < BUFFERS; i++)
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, i, loaded->buffers[i]);
    for (uint32_t i = 0; i < work->texture_count; i++) {
        glActiveTexture(GL_TEXTURE0 + BUFFERS + i);
        glBindTexture(work->textures[i].target, loaded->textures[i]);
    }
    glBindVertexArray(loaded->vertices);
    glBindFramebuffer(GL_FRAMEBUFFER, loaded->framebuffer);
    glViewport(0, 0, work->width, work->height);
    for (int i = 0; i < times; i++) {
        if (work->vertex_shader.bytes > 0)
            glDrawArrays(GL_TRIANGLES, 0, 3);
        else
            glDispatchCompute(work->width, work->height, 1);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    }
    glFinish();
    return succeeded("the shader");
}

int driver_read(program *loaded) {
    const job *work = loaded->work;
    make_current();
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, loaded->buffers[1]);
    const void *mapped =
        glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, work->buffer_bytes[1], GL_MAP_READ_BIT);
    if (mapped)
        memcpy(work->buffer[1], mapped, (size_t)work->buffer_bytes[1]);
    glUnmapBuffer(GL_SHADER_STORAGE_BUFFER);
    return succeeded("reading the results");
}

void driver_release(program *loaded) {
    make_current();
    glDeleteProgram(loaded->linked);
    glDeleteBuffers(BUFFERS, loaded->buffers);
    glDeleteTextures(MOST_TEXTURES, loaded->textures);
    glDeleteFramebuffers(1, &loaded->framebuffer);
    glDeleteVertexArrays(1, &loaded->vertices);
    free(loaded);
}
