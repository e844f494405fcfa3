/* The `console` section. */
#pragma once

#include "service/config/setting.h"

/* Each may do all that those before it may. */
typedef enum { ROLE_NOBODY, ROLE_VIEWER, ROLE_SCHEDULER, ROLE_OPERATOR } ConsoleRole;

typedef struct {
    const char *name;
    ConsoleRole role;
    const char *token; /* NULL if it could not be resolved, which only a command other than `serve` allows */
    bool row_values;
} ConsoleUser;

typedef struct {
    const char *listen;
    const char *url;  /* with no slash at its end; or NULL */
    const char *base; /* the path of `url`, with which every link begins; may be empty */
    GPtrArray *users; /* ConsoleUser; or NULL */
} ConsoleSettings;

extern const Setting console_settings[];

/* Once the section has been read: works out `base`, and takes the slash off the end of `url`. */
void console_settings_finish(SettingsReader *reader, ConsoleSettings *console);
