/* jobeff: reads the records. */
#include "common/version.h"
#include "reader/commands.h"
#include "reader/human.h"
#include "reader/suggestion.h"

#include <locale.h>
#include <signal.h>
#include <string.h>

enum { EXIT_USAGE = 2, EXIT_NOT_FOUND = 3 };

#define FOR_READING (FOR_ALL | FOR_FILES | FOR_CLUSTERS)
#define FOR_QUERIES (FOR_READING | FOR_WINDOW | FOR_FILTERS | FOR_ROWS | FOR_JSON)

static const struct command {
    const char *name, *operands, *summary;
    bool (*run)(const struct options *options, GError **error);
    unsigned groups;
    const char *examples;
} commands[] = {
    {"show", " ID...", "Show how well a job or an array used what it held", command_show,
     FOR_READING, "  jobeff show 1234\n  jobeff show 1234_7 slurm-1240.out\n"},
    {"list", " [ID...]", "List runs, one a row", command_list, FOR_QUERIES,
     "  jobeff list -u alice -S now-7days\n"
     "  jobeff list --where 'cpu_efficiency<20% and elapsed>1h' --sort -idle_core_seconds\n"},
    {"report", "", "Add up what was held, used and wasted", command_report,
     FOR_QUERIES | FOR_REPORT | FOR_PROMETHEUS,
     "  jobeff report --by user -S now-7days --worst --limit 10\n  jobeff report -A physics -S "
     "2026-01-01 --html >physics.html\n"},
    {"advise", " [ID...]", "Find waste, and say what to ask for instead", command_advise,
     FOR_QUERIES, "  jobeff advise 1234\n  jobeff advise -u alice -S now-30days\n"},
    {"import", " [FILE...]", "Add history from slurmdbd, sacct's output or a log", command_import,
     FOR_READING | FOR_WINDOW | FOR_IMPORT,
     "  jobeff import --slurmdbd -S 2026-01-01\n  sacct -aDP -S 2026-01-01 -o ALL | jobeff "
     "import\n"},
    {"status", "", "Check that recording is healthy and complete", command_status,
     FOR_ALL | FOR_JSON | FOR_WINDOW | FOR_STATUS | FOR_PROMETHEUS,
     "  jobeff status --verify -S now-7days\n"},
    {"prune", "", "Delete old records", command_prune, FOR_ALL | FOR_PRUNE,
     "  jobeff prune --before now-730days\n"},
};

static void print_overview(FILE *stream)
{
    fputs("Usage: jobeff COMMAND [OPTION...]\nCPU, memory and GPU efficiency of Slurm jobs.\n\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\nSee `jobeff COMMAND --help`, or `jobeff --version`.\n", stream);
}

static bool run_command(const struct command *command, int argc, char **argv, GError **error)
{
    struct options options;
    if (!options_parse(&options, command->groups, argc, argv, error))
        return false;
    if (options.operand_count > 0 && !*command->operands)
        return fail_as(error, ERROR_USAGE, "unexpected argument '%s'", options.operands[0]);
    if (!options.help)
        return command->run(&options, error);
    printf("Usage: jobeff %s [OPTION...]%s\n%s.\n\n", command->name, command->operands,
           command->summary);
    options_print_help(command->groups);
    printf("\nExamples:\n%s", command->examples);
    return true;
}

static bool dispatch(int argc, char **argv, GError **error)
{
    const char *word = argv[0];
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, word)) {
        print_overview(stdout);
        return true;
    }
    if (g_strv_contains((const char *const[]){"--version", "-V", NULL}, word))
        return version_print("jobeff") == EXIT_SUCCESS;
    struct suggestion nearest = suggestion_begin(word);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(word, commands[i].name) == 0)
            return run_command(&commands[i], argc, argv, error);
        suggestion_offer(&nearest, commands[i].name);
    }
    if (g_ascii_isdigit(*word))
        nearest.best = "show";
    return fail_as(error, ERROR_USAGE, "unknown command '%s'%s", word,
                   suggestion_text(&nearest, "").text);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    setlocale(LC_CTYPE, "");  /* for the width of characters; numbers stay as in C */
    signal(SIGPIPE, SIG_DFL); /* a closed pipe ends the program quietly, whatever it inherited */
    g_autoptr(GError) error = NULL;
    if (dispatch(argc - 1, argv + 1, &error) && (fflush(stdout) != 0 || ferror(stdout)))
        fail_errno(&error, "cannot write the output");
    if (!error)
        return EXIT_SUCCESS;
    if (*error->message) /* or it has been said already */
        print_remark("%s", error->message);
    if (error->code == ERROR_USAGE)
        return EXIT_USAGE;
    return error->code == ERROR_NOT_FOUND ? EXIT_NOT_FOUND : EXIT_FAILURE;
}
