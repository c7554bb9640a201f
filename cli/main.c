/* The anytex command: picks a subcommand, prints help, and sets the exit status. */
#include "command.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE };

static const command *const commands[] = {&warp_command,
                                          &resize_command,
                                          &sample_command,
                                          &render_command,
                                          &devices_command,
                                          &selftest_command,
                                          NULL};

static void print_overview(FILE *stream) {
    fputs("Warps, resizes, samples and draws pictures and volumes (PNG and .npy), on a CPU or a "
          "GPU.\n\n"
          "Usage: anytex COMMAND [ARGUMENTS]\n"
          "       anytex COMMAND --help\n"
          "       anytex --version\n\nCommands:\n",
          stream);
    for (const command *const *entry = commands; *entry; entry++)
        fprintf(stream, "  %-10s%s\n", (*entry)->rules.name, (*entry)->summary);
    fputs("\nExamples:\n", stream);
    for (const command *const *entry = commands; *entry; entry++)
        fprintf(stream, "  %s\n", (*entry)->examples[0]);
}

static void print_help(const command *entry) {
    printf("%s\n\nUsage: %s\n\n%s\nOptions:\n", entry->summary, syntax_usage(&entry->rules).text,
           entry->description);
    syntax_print_options(&entry->rules);
    puts("\nExamples:");
    for (size_t i = 0; i < sizeof entry->examples / sizeof *entry->examples; i++)
        if (entry->examples[i])
            printf("  %s\n", entry->examples[i]);
}

static const command *find_command(const char *name) {
    phrase names = {""};
    for (const command *const *entry = commands; *entry; entry++) {
        if (strcmp((*entry)->rules.name, name) == 0)
            return *entry;
        phrase_add(&names, "%s, ", (*entry)->rules.name);
    }
    report("'%s' is not a command; use one of %s--help, --version", name, names.text);
    return NULL;
}

/* `words` follow the program's name, and end in NULL. */
static int run(char *const *words) {
    if (!words[0]) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("anytex %s\n", atx_version());
        return EXIT_DONE;
    }
    bool help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 ||
                strcmp(words[0], "help") == 0;
    if (help && !words[1]) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    const command *entry = find_command(words[help ? 1 : 0]);
    arguments args;
    if (!entry || (!help && !arguments_parse(&entry->rules, words + 1, &args)))
        return EXIT_USAGE;
    if (help || args.value[OPTION_HELP]) {
        print_help(entry);
        return EXIT_DONE;
    }
    return entry->run(&args) ? EXIT_DONE : EXIT_FAILED;
}

int main(int argc, char **argv) {
    int status = run(argv + (argc > 0));
    if (fflush(stdout) != 0 || ferror(stdout)) {
        report("cannot write to standard output: %s", strerror(errno));
        return EXIT_FAILED;
    }
    return status;
}
