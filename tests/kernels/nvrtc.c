/* NVRTC as a command, which fails on a warning too: nvrtc [OPTION...] FILE */
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: nvrtc [OPTION...] FILE\n", stderr);
        return 2;
    }
    char source[4096];
    snprintf(source, sizeof source, "#include \"%s\"\n", argv[argc - 1]);
    nvrtcProgram program;
    nvrtcResult result = nvrtcCreateProgram(&program, source, "main.cu", 0, NULL, NULL);
    if (result == NVRTC_SUCCESS)
        result = nvrtcCompileProgram(program, argc - 2, (const char *const *)argv + 1);
    if (result != NVRTC_SUCCESS)
        fprintf(stderr, "%s\n", nvrtcGetErrorString(result));

    size_t size = 0;
    nvrtcGetProgramLogSize(program, &size);
    char *log = calloc(size + 1, 1);
    if (log && nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS)
        fputs(log, stderr);
    free(log);
    nvrtcDestroyProgram(&program);
    return result != NVRTC_SUCCESS || size > 1;
}
