/* The variables that a scheduler fills in: ${name}, $name, $[yyyyMMdd-1] and {{ name }}. */
#pragma once

#include "common/error.h"

/* What a variable holds, for the day that a job loads. Its name is all there is to go by. */
typedef enum {
    VARIABLE_UNKNOWN,
    VARIABLE_DAY,
    VARIABLE_HOUR,
    VARIABLE_RUN_DAY,  /* the day after */
    VARIABLE_END_DAY,  /* the day or the day after, as the comparison has it */
    VARIABLE_START,    /* a time */
    VARIABLE_END,      /* a time */
    VARIABLE_SOME_TIME /* no placeholder stands for it */
} VariableMeaning;

typedef struct {
    VariableMeaning meaning;
    const char *format; /* of its date: static strftime text, or NULL if nothing shows it */
} JobVariable;

/* What is known of one job's variables. */
typedef struct {
    GHashTable *known;      /* JobVariable, by name */
    GHashTable *parameters; /* borrowed: the values that the user gave, by name */
} JobVariables;

JobVariables *job_variables_new(GHashTable *parameters);
void job_variables_free(JobVariables *variables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobVariables, job_variables_free)

/* The bytes of the variable that starts here, or 0. */
size_t job_variable_length(const char *at);

/* The first variable in the text, or NULL. The $ in a name such as v$session starts none. */
const char *job_variable_find(const char *text);

char *job_variable_name(const char *at);

/* The variable that starts here. The caller may add what it learns. */
JobVariable *job_variable_at(JobVariables *variables, const char *at);

/* Sets the error that asks for a value for the variable that starts here, and returns false. */
bool job_variable_refuse(const char *at, const char *place, GError **error);

/* Whether the name of a variable or a column speaks of a time. */
bool job_name_is_time(const char *name);

/* The format of a date such as 20261224, or NULL if the text is none. Static. */
const char *job_date_format(const char *text);

/* Fills in the parameters, except those that are times. NULL if the text would pass `max_bytes`. */
char *job_variables_fill(const char *text, GHashTable *parameters, size_t max_bytes);
