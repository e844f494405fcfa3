/* What a person or a scheduler does to a table. The commands, the API and the forms all come here. */
#pragma once

#include "service/config/config.h"
#include "service/history/action_log.h"
#include "service/schedule/signals.h"

#include <jansson.h>

/* A reason is quoted in results, alerts and pages. */
enum { MAX_REASON_CHARACTERS = 500 };

typedef enum {
    ACTION_UNAVAILABLE, /* the history, Redis or a source failed, or the table's entry has a mistake */
    ACTION_BAD_REQUEST,
    ACTION_UNKNOWN_TABLE,
    ACTION_OUT_OF_DATE, /* what the person saw no longer stands */
} ActionFailure;

/* Everything in it is borrowed, and `config` is only read. */
typedef struct {
    const Config *config;
    Store *store;
    Signals *signals;    /* or NULL */
    const char *table;   /* as it was typed; for `ack` and `silence` it may be a glob */
    GHashTable *options; /* from a flag's name, without dashes, to a GPtrArray of its texts, which ends with NULL */
    const char *person;
    ActionVia via;         /* but for a command, its reason and its range of dates have limits */
    ActionFailure failure; /* why the action failed, if it did */
} ActionCall;

/* Returns what its command prints with --format json. Its errors name an option as a flag. */
typedef json_t *(*ActionFunction)(ActionCall *call, GError **error);

/* Both evaluate to false. BAD_REQUEST sets the error; BLAME_REQUEST is for one that is set. */
#define BLAME_REQUEST(call) ((call)->failure = ACTION_BAD_REQUEST, false)
#define BAD_REQUEST(call, error, ...) (error_set(error, ERROR_USAGE, __VA_ARGS__), BLAME_REQUEST(call))

/* An empty table for `options`, and one more value in it. */
GHashTable *action_options_new(void);
void action_options_add(GHashTable *options, const char *name, const char *value);

/* An option's last value, or NULL; all of its values, or NULL. */
const char *action_option(const ActionCall *call, const char *name);
char *const *action_option_values(const ActionCall *call, const char *name);

/* Leaves `*span` alone if the option was not given. */
MUST_CHECK bool action_read_duration(ActionCall *call, const char *name, GTimeSpan *span, GError **error);

/* `reason` as UTF-8, for the caller to free; `*reason` is NULL if none was given. */
MUST_CHECK bool action_read_reason(ActionCall *call, char **reason, GError **error);

/* Adds a line to the log of actions, with the call's person and `via`. Call it in the action's transaction. */
MUST_CHECK bool action_record(const ActionCall *call, LoggedAction action, GError **error);

/* For a caller that wrote no flags: the error then says `as_of` where it said --as-of. */
void action_error_name_members(GError *error);
