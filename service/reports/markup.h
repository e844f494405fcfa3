/*
 * Fills the markup in service/reports/pages/ from JSON. No tag writes a value unescaped.
 *
 *   {{name}}, {{a.b}}, {{.}}  a value as text; an integer as 1,234; nothing for null
 *   {{name|group}}            a text, translated as a phrase of that group of the catalogue
 *   {{#name}}…{{/name}}       once for each item of an array, or inside an object
 *   {{?name}}…{{/name}}       unless it is absent, null, false, 0 or empty
 *   {{^name}}…{{/name}}       if it is
 *   {{>file}}                 another file
 *   [[words]]                 fixed text, with any tags in it, which the catalogue's group `page` translates
 */
#pragma once

#include "checks/model/result_json.h"
#include "common/language.h"

/* An array too large for memory, whose items are made one at a time. It stands in for {{#name}} at any depth. */
typedef struct {
    const char *name;
    json_t *(*next)(void *context); /* a new reference; NULL after the last */
    void *context;
} MarkupList;

/* `lists` ends with {0}, or is NULL. */
void markup_write(FILE *out, Language language, const char *file, const json_t *values, const MarkupList *lists);
