/* Runs an action for a command. */
#pragma once

#include "service/actions/action.h"
#include "service/commands/command.h"

/* Prints an action's reply for people. */
typedef void (*ReplyPrinter)(ActionCall *call, const json_t *reply);

/* The command's table and options, with nothing opened. */
ActionCall command_action_call(const Invocation *call, const Config *config);

/* Loads the config, opens the history, runs the action, and prints its reply as JSON or with `print_text`. */
ExitStatus command_action_run(const Invocation *call, ConfigNeeds needs, ActionFunction action, ReplyPrinter print_text,
                              GError **error);

/* A member that holds a time, in the config's zone. */
char *reply_local_time(const ActionCall *call, const json_t *object, const char *name);

/* Whether the option `for` is 0, which ends a silence or a waiver. */
bool action_ends_it(const ActionCall *call);
