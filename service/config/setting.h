/*
 * Each setting is declared once, in an array of Setting that ends with {0}. The array drives reading, defaults,
 * validation, `diff`'s flags, and the test of the manual.
 */
#pragma once

#include "service/config/document.h"

#include <stddef.h>
#include <stdint.h>

/* Beside each, the type of its field. */
typedef enum {
    SETTING_SWITCH,   /* bool */
    SETTING_TEXT,     /* const char *; a number is taken as its text */
    SETTING_LIST,     /* char **; one text is a list of one. As a flag, separated by commas */
    SETTING_CHOICE,   /* an enum: `min` plus the place in `choices`, matched in any letter case */
    SETTING_INT32,    /* int32_t or uint32_t */
    SETTING_INT64,    /* int64_t or uint64_t */
    SETTING_SIZE,     /* uint64_t bytes: "256MB" */
    SETTING_DURATION, /* GTimeSpan: "90s", "1h30m", "3d" */
    SETTING_SHARE,    /* double in (0, 1]: 0.1 or "10%" */
    SETTING_ZONE,     /* GTimeZone *, which the reader keeps */
    SETTING_GROUP,    /* a struct that `members` describes */
    SETTING_CUSTOM,   /* whatever `read` or `parse` writes */
} SettingType;

/* Holds the problems that were found, and the memory of every value that was read. */
typedef struct SettingsReader SettingsReader;

typedef struct Setting {
    const char *name;
    size_t offset;
    const char *help;     /* one line */
    const char *fallback; /* the default, as a user would write it; NULL leaves the field as it is */
    int64_t min;          /* of an integer, size or duration, in the field's unit */
    int64_t max;          /* 0: all that a signed field holds */
    const char *const *choices;
    const struct Setting *members; /* of a group, with offsets inside it; of a custom setting, for the manual */
    SettingType type;
    bool required;
    bool secret; /* registered with secret_register(), and never quoted in a message */
    bool multiline;
    bool adds_up; /* a list that is added to the one from `defaults`, in place of replacing it */
    bool flag;    /* also a flag of `diff`: --name, or --group-name for a member of a named group */

    /* Refuses a text, or an item of a list. */
    bool (*check)(const char *text, GError **error);

    /* A custom setting has `parse` if it is one text, else `read`, which reports through settings_problem(). */
    bool (*parse)(const char *text, void *field, GError **error);
    void (*read)(SettingsReader *reader, const config_setting_t *node, void *field);
} Setting;

/* {SETTING("port", SETTING_INT32, Mail, port), .fallback = "25", .max = 65535, .help = "…"} */
#define SETTING(name_, type_, Record, field) .name = (name_), .type = (type_), .offset = offsetof(Record, field)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

SettingsReader *settings_reader_new(void);
void settings_reader_free(SettingsReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SettingsReader, settings_reader_free)

/* Applies each `fallback`, in groups too. */
void settings_default(SettingsReader *reader, const Setting *settings, void *record);

/* Reads a group over what `record` holds. An unknown, wrong or missing setting becomes a problem. */
void settings_read(SettingsReader *reader, const config_setting_t *group, const Setting *settings, void *record);

/* Whether `node` is a ( list ); if not, that becomes a problem. */
bool settings_expect_list(SettingsReader *reader, const config_setting_t *node);

/* A node's value as text, with ${NAME} and ${file:PATH} expanded. NULL after a problem, or if it was skipped. */
const char *settings_text(SettingsReader *reader, const config_setting_t *node, bool secret);

/* Sets one setting from text, as a flag does. A custom one may be written as in a file. */
MUST_CHECK bool setting_parse(SettingsReader *reader, const Setting *setting, const char *text, void *record,
                              GError **error);

/* "FILE:LINE: setting: message", with no secret in it. */
char *settings_message(const SettingsReader *reader, const config_setting_t *node, const char *text);

/* FILE:LINE. */
char *settings_place(const SettingsReader *reader, const config_setting_t *node);

/* Adds a settings_message(). */
void settings_problem(SettingsReader *reader, const config_setting_t *node, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
const GPtrArray *settings_problems(const SettingsReader *reader);

/* Takes the problems from index `first` on out of the reader: they are a mistake of one part, not of the whole. */
GPtrArray *settings_take_problems(SettingsReader *reader, guint first);

/* How many values have been skipped, for a ${…} that cannot be resolved. */
guint settings_count_skipped(const SettingsReader *reader);

/* Parses a file. The reader owns the document. */
const Document *settings_open(SettingsReader *reader, const char *path, GError **error);

/*
 * In this top-level section, which the command will not use, a value whose ${…} cannot be resolved is skipped. A text
 * of several lines, such as SQL, is given a stand-in, since other settings depend only on its being there.
 */
void settings_allow_absent_secrets(SettingsReader *reader, const char *section);

/* Frees `data` with the reader, and returns it. */
void *settings_keep(SettingsReader *reader, void *data, GDestroyNotify destroy);

/* ". Did you mean X?", or the empty string, to end a message about an unknown name. */
char *settings_suggest(const GPtrArray *names, const char *wanted);
