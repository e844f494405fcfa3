/*
 * Fills the markup in service/reports/pages/ from JSON. No tag writes a value unescaped.
 *
 *   {{name}}, {{a.b}}, {{.}}  a value as text; an integer as 1,234; nothing for null
 *   {{#name}}…{{/name}}       once for each item of an array, or inside an object
 *   {{?name}}…{{/name}}       unless it is absent, null, false, 0 or empty
 *   {{^name}}…{{/name}}       if it is
 *   {{>file}}                 another file
 */
#pragma once

#include "checks/model/result_json.h"

GString *markup_render(const char *file, const json_t *values);
