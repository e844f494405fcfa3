/* Expands the {placeholders} of a text in one pass, so a substituted value is never expanded again. */
#pragma once

#include "common/error.h"

/* template_replace("ods_{name}", "name", name, NULL). Braces around any other word stay as they are. */
char *template_replace(const char *text, const char *name, const char *value, ...) G_GNUC_NULL_TERMINATED;

/* What may be a placeholder: an opening, and the text up to the next closing brace. */
typedef struct {
    const char *body;   /* NULL if no brace closes it */
    const char *before; /* the text that was copied since the previous opening; not terminated */
    size_t before_length;
} TemplateTag;

typedef enum {
    TAG_REPLACED, /* its value was appended to `out` */
    TAG_LITERAL,  /* no placeholder: the opening is copied, and the scan goes on right after it */
    TAG_FAILED,   /* `error` is set */
} TagOutcome;

typedef struct {
    const char *opening; /* "{" or "${" */
    const char *escape;  /* stands for the opening itself; may be NULL */
    TagOutcome (*resolve)(const TemplateTag *tag, GString *out, void *context, GError **error);
} TemplateSyntax;

/* NULL if a tag failed. */
char *template_expand(const char *text, const TemplateSyntax *syntax, void *context, GError **error);
