/* The options that a command has, and the help that describes them. */
#pragma once

#include "service/commands/command.h"

/* CommandOption: its own, its settings', and those that every command has. */
GArray *command_options(const Command *command);

/* Only options of every command have a letter. These give 0 and NULL for any other. */
char option_short_name(const char *name);
const char *option_long_name(char letter);

/* The flag of a setting in the group whose flag is `prefix`, which may be empty. It is never freed. */
const char *option_name_of(const char *prefix, const Setting *setting);

void help_print_overview(FILE *stream);
void help_print_command(const Command *command);
