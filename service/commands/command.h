/* A command is a file that defines one Command, and a line in commands.c. */
#pragma once

#include "service/actions/exit_status.h"
#include "service/commands/options.h"
#include "service/config/config.h"

#include <jansson.h>

typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* its name in the help, such as "FILE"; NULL for a switch */
    const char *help;
} CommandOption;

enum { ANY_NUMBER = -1 };

typedef struct {
    const char *name;      /* one word, or two: "alert test" */
    const char *arguments; /* for the help: "TABLE" */
    int min_arguments;
    int max_arguments; /* or ANY_NUMBER */
    const char *summary;
    const char *examples;         /* lines, each indented by two spaces */
    const CommandOption *options; /* ends with {0}; may be NULL */
    const Setting *settings;      /* those marked `flag` are options too; may be NULL */

    /* If it sets `error`, that is printed and the status is EXIT_ERROR. */
    ExitStatus (*run)(const Invocation *call, GError **error);
} Command;

struct Invocation {
    const Command *command;
    char **arguments; /* ends with NULL */
    int argument_count;
    bool json;     /* --format json */
    uint32_t jobs; /* --jobs; 0 if not given */
    GHashTable *options;
};

/* Every command, in the order of the help; ends with NULL. */
extern const Command *const commands[];

/* Parses the command line, runs the command, and reports its error. */
ExitStatus command_main(char **argv);

/* -c, else $ODSRECON_CONFIG, else /etc/odsrecon/odsrecon.conf. */
const char *command_config_path(const Invocation *call);

/* That file, loaded, with --jobs applied. Spools then keep to its `memory` and `spill_dir`. */
Config *command_config(const Invocation *call, ConfigNeeds needs, GError **error);

/* --by if the command has it, else the user's login name, also under sudo. */
char *command_person(const Invocation *call);

/* Prints a document on standard output, and takes the reference. */
void command_print_json(json_t *document);
