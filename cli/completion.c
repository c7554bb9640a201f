/* anytex completion: prints a shell's completion script, from the tables of commands and options.
 */
#include "command.h"

#include <stdio.h>
#include <string.h>

static void put_bash_values(option_id id) {
    const option *entry = &option_table[id];
    printf("        %s%s%s) ", entry->name, entry->alias ? "|" : "",
           entry->alias ? entry->alias : "");
    if (entry->takes_file)
        puts("return ;;");
    else if (id == OPTION_DEVICE)
        puts("words='auto cpu cuda opencl' ;;");
    else
        printf("words='%s ' ;;\n", entry->choice_name ? option_choice_list(id, " ").text : "");
}

/* With no words, the shell goes on to complete a file's name. */
static void put_bash(void) {
    puts("_anytex() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} words= "
         "flags=\n"
         "    COMPREPLY=()\n"
         "    [[ $word == = ]] && word=\n"
         "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD-2]}\n"
         "    case ${COMP_WORDS[1]} in");
    for (const command *const *entry = commands; *entry; entry++) {
        printf("    %s)\n        flags='", (*entry)->rules.name);
        for (option_id id = 0; id < OPTION_COUNT; id++)
            if (syntax_takes(&(*entry)->rules, id))
                printf(" %s", option_name(id));
        puts("'\n        case $before in");
        for (option_id id = 0; id < OPTION_COUNT; id++)
            if (syntax_takes(&(*entry)->rules, id) && option_table[id].value)
                put_bash_values(id);
        if (*entry == &completion_command)
            puts("        completion) words='bash zsh fish' ;;");
        puts("        esac ;;");
    }
    fputs("    esac\n    [[ $COMP_CWORD == 1 ]] && words='--help --version", stdout);
    for (const command *const *entry = commands; *entry; entry++)
        printf(" %s", (*entry)->rules.name);
    puts("'\n"
         "    [[ -z $words && $word == -* ]] && words=$flags\n"
         "    [[ -z $words ]] || COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n"
         "    return 0\n"
         "}\n"
         "complete -o default -F _anytex anytex");
}

static void put_zsh(void) {
    puts("autoload -U +X bashcompinit && bashcompinit");
    put_bash();
}

static void put_fish_description(const char *text) {
    fputs(" -d '", stdout);
    for (; *text && *text != ';'; text++)
        printf(*text == '\'' ? "\\%c" : "%c", *text);
    puts("'");
}

static void put_fish(void) {
    for (const command *const *entry = commands; *entry; entry++) {
        const char *name = (*entry)->rules.name;
        printf("complete -c anytex -f -n __fish_use_subcommand -a %s", name);
        put_fish_description((*entry)->summary);
        for (option_id id = 0; id < OPTION_COUNT; id++) {
            const option *flag = &option_table[id];
            if (!syntax_takes(&(*entry)->rules, id))
                continue;
            printf("complete -c anytex -n '__fish_seen_subcommand_from %s' -l %s", name,
                   flag->name + 2);
            if (flag->alias)
                printf(" -s %s", flag->alias + 1);
            if (flag->value)
                fputs(flag->takes_file ? " -r" : " -x", stdout);
            if (flag->choice_name)
                printf(" -a '%s'", option_choice_list(id, " ").text);
            put_fish_description(flag->help);
        }
    }
}

static bool run_completion(const arguments *args) {
    static const struct {
        const char *name;
        void (*put)(void);
    } shells[] = {{"bash", put_bash}, {"zsh", put_zsh}, {"fish", put_fish}};
    for (size_t i = 0; i < sizeof shells / sizeof *shells; i++)
        if (strcmp(args->operand[0], shells[i].name) == 0) {
            shells[i].put();
            return true;
        }
    return FAIL("there is no completion for '%s'; give bash, zsh or fish", args->operand[0]);
}

const command completion_command = {
    .rules = {.name = "completion", .operands = {"SHELL"}},
    .summary = "Print a script that completes commands and options.",
    .description =
        "SHELL is bash, zsh or fish. 'make install' installs the scripts for bash and fish. "
        "In zsh, add 'source <(anytex completion zsh)' to .zshrc, after compinit.",
    .examples = {"anytex completion bash"},
    .run = run_completion,
};
