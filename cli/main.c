/* The anytex command: picks a subcommand, prints help, and sets the exit status. */
#include "base/progress.h"
#include "command.h"
#include "help.h"
#include "job/files.h"
#include "usage/suggest.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE };

const command *const commands[] = {&info_command,
                                   &convert_command,
                                   &resample_command,
                                   &warp_command,
                                   &resize_command,
                                   &sample_command,
                                   &render_command,
                                   &glsl_command,
                                   &devices_command,
                                   &selftest_command,
                                   &manual_command,
                                   &completion_command,
                                   NULL};

static const command *find_command(const char *name) {
    phrase names = {""};
    suggestion near = suggest_for(name, strlen(name));
    for (const command *const *entry = commands; *entry; entry++) {
        if (strcmp((*entry)->rules.name, name) == 0)
            return *entry;
        phrase_add(&names, "%s, ", (*entry)->rules.name);
        suggest_consider(&near, (*entry)->rules.name);
    }
    suggest_consider(&near, "--help");
    suggest_consider(&near, "--version");
    report("'%s' is not a command; %suse one of %s--help, --version", name,
           suggest_text(&near).text, names.text);
    return NULL;
}

/* `words` follow the program's name, and end in NULL. */
static int run(char *const *words) {
    if (!words[0]) {
        help_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("anytex %s\n", atx_version());
        return EXIT_DONE;
    }
    bool help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 ||
                strcmp(words[0], "help") == 0;
    if (help && !words[1]) {
        help_overview(stdout);
        return EXIT_DONE;
    }
    const command *entry = find_command(words[help ? 1 : 0]);
    arguments args;
    if (!entry || (!help && !arguments_parse(&entry->rules, words + 1, &args)))
        return EXIT_USAGE;
    if (help || args.value[OPTION_HELP]) {
        help_command(entry);
        return EXIT_DONE;
    }
    return files_limit_memory(&args) && entry->run(&args) ? EXIT_DONE : EXIT_FAILED;
}

int main(int argc, char **argv) {
    int status = run(argv + (argc > 0));
    progress_clear();
    metadata_free_all();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        report("cannot write to standard output: %s", strerror(errno));
        return EXIT_FAILED;
    }
    return status;
}
