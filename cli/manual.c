/* anytex manual: prints the man page, from the tables that the help comes from. */
#include "help.h"

/* One line of text for roff. */
static void put_text(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        switch (*text) {
        case '-': fputs("\\-", stdout); break;
        case '\\': fputs("\\e", stdout); break;
        case '\'': fputs("\\(aq", stdout); break;
        case '\n': fputs(text[1] ? "\n.PP\n\\&" : "", stdout); break;
        default: putchar(*text);
        }
    }
    putchar('\n');
}

static void put_item(const char *label, const char *text) {
    puts(".TP\n.B");
    put_text(label);
    put_text(text);
}

static void put_command(const command *entry) {
    puts(".SS");
    put_text(syntax_usage(&entry->rules).text);
    put_text(entry->summary);
    put_text(entry->description);
    for (option_id id = 0; id < OPTION_HELP; id++) {
        if (!syntax_takes(&entry->rules, id))
            continue;
        put_item(option_label(id).text, option_table[id].help);
        if (option_table[id].choice_name) {
            puts(".br\none of:");
            put_text(option_choice_list(id, ", ").text);
        }
    }
    for (int i = 0; i < MAX_EXAMPLES && entry->examples[i]; i++) {
        puts(i ? ".br" : ".PP\nExamples:\n.IP");
        put_text(entry->examples[i]);
    }
}

static bool run_manual(const arguments *args) {
    (void)args;
    printf(".TH ANYTEX 1 \"\" \"Anytex %s\" \"User Commands\"\n.nh\n.ad l\n", atx_version());
    puts(".SH NAME\nanytex \\- " ANYTEX_SUMMARY "\n.SH SYNOPSIS");
    for (const command *const *entry = commands; *entry; entry++) {
        put_text(syntax_usage(&(*entry)->rules).text);
        puts(".br");
    }
    put_text("anytex [COMMAND] --help | --version");
    puts(".SH DESCRIPTION");
    put_text(ANYTEX_FILES "\nSizes, positions and lists are x first. An output takes its name only "
                          "when it is complete, so it may be the input.");
    puts(".SH COMMANDS");
    for (const command *const *entry = commands; *entry; entry++)
        put_command(*entry);
    puts(".SH ENVIRONMENT");
    put_item("ANYTEX_DEVICE", "The device, unless --device names one.");
    put_item("ANYTEX_NUM_THREADS", "The most CPU threads, unless --threads is given.");
    puts(".SH EXIT STATUS");
    put_text("0 on success, even with warnings; 2 for an unknown command or option, or a missing "
             "argument; 1 for any other failure.");
    return true;
}

const command manual_command = {
    .rules = {.name = "manual"},
    .summary = "Print the man page.",
    .description = "It is roff source, which 'make install' also installs.",
    .examples = {"anytex manual | man -l -"},
    .run = run_manual,
};
