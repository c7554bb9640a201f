/* NVRTC, or with HIPRTC defined hipRTC, as a command that fails on a warning too:
 *
 *     rtc [OPTION...] FILE [-o OUTPUT] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef HIPRTC
#include <hip/hiprtc.h>
#define RTC(name) hiprtc##name
#define CODE(suffix) hiprtcGetCode##suffix
#else
#include <nvrtc.h>
#define RTC(name) nvrtc##name
#define CODE(suffix) nvrtcGetCUBIN##suffix
#endif

static int has_printed_log(RTC(Program) program) {
    size_t size = 0;
    RTC(GetProgramLogSize)(program, &size);
    char *log = calloc(size + 1, 1);
    if (log && size > 1 && !RTC(GetProgramLog)(program, log))
        fputs(log, stderr);
    free(log);
    return size > 1;
}

static int has_written_code(RTC(Program) program, const char *path) {
    size_t size = 0;
    CODE(Size)(program, &size);
    char *code = malloc(size + 1);
    FILE *file = fopen(path, "wb");
    const int is_written = code && file && !CODE()(program, code) && fwrite(code, size, 1, file);
    free(code);
    return file && !fclose(file) && is_written;
}

int main(int argc, char **argv) {
    const char *output = argc > 3 && !strcmp(argv[argc - 2], "-o") ? argv[argc - 1] : NULL;
    argc -= output ? 2 : 0;
    if (argc < 2) {
        fputs("usage: rtc [OPTION...] FILE [-o OUTPUT]\n", stderr);
        return 2;
    }
    char source[4096];
    snprintf(source, sizeof source, "#include \"%s\"\n", argv[argc - 1]);
    RTC(Program) program;
    RTC(Result) result = RTC(CreateProgram)(&program, source, "main.cu", 0, NULL, NULL);
    if (!result)
        result = RTC(CompileProgram)(program, argc - 2, (const char **)argv + 1);
    if (result)
        fprintf(stderr, "%s\n", RTC(GetErrorString)(result));
    const int has_failed =
        has_printed_log(program) || result || (output && !has_written_code(program, output));
    RTC(DestroyProgram)(&program);
    return has_failed;
}
