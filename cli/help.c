/* The help that the command prints. */
#include "help.h"

#include <string.h>

enum { OPTION_INDENT = 28, WIDTH = 90 };

/* Prints `text` from column `indent`, breaking it at newlines and where it is too long. */
static void print_wrapped(FILE *stream, const char *label, int indent, const char *text) {
    for (; *text; label = "") {
        size_t length = strcspn(text, "\n");
        if (length > (size_t)(WIDTH - indent))
            for (length = (size_t)(WIDTH - indent); text[length] != ' ';)
                length--;
        fprintf(stream, "%-*s%.*s\n", indent, label, (int)length, text);
        text += length + (text[length] != '\0');
    }
}

static void print_option(option_id id) {
    phrase label = {"  "}, choices = {"one of: "};
    phrase_add(&label, "%s", option_label(id).text);
    const bool fits = strlen(label.text) < OPTION_INDENT;
    if (!fits)
        puts(label.text);
    print_wrapped(stdout, fits ? label.text : "", OPTION_INDENT, option_table[id].help);
    if (option_table[id].choice_name) {
        phrase_add(&choices, "%s", option_choice_list(id, ", ").text);
        print_wrapped(stdout, "", OPTION_INDENT, choices.text);
    }
}

void help_overview(FILE *stream) {
    print_wrapped(stream, "", 0, "Anytex " ANYTEX_SUMMARY ".\n" ANYTEX_FILES);
    fputs("\nUsage: anytex COMMAND [ARGUMENTS]\n"
          "       anytex COMMAND --help\n"
          "       anytex --version\n\nCommands:\n",
          stream);
    for (const command *const *entry = commands; *entry; entry++)
        fprintf(stream, "  %-12s%s\n", (*entry)->rules.name, (*entry)->summary);
    fputs("\nExamples:\n", stream);
    for (const command *const *entry = commands; *entry; entry++)
        fprintf(stream, "  %s\n", (*entry)->examples[0]);
}

void help_command(const command *entry) {
    printf("%s\n\nUsage: %s\n\n", entry->summary, syntax_usage(&entry->rules).text);
    print_wrapped(stdout, "", 0, entry->description);
    puts("\nOptions:");
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (syntax_takes(&entry->rules, id))
            print_option(id);
    puts("\nExamples:");
    for (int i = 0; i < MAX_EXAMPLES && entry->examples[i]; i++)
        printf("  %s\n", entry->examples[i]);
}
