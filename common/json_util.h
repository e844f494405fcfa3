/* Helpers for Jansson. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* NULL unless that member is a string. */
const char *json_text_member(const json_t *object, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)
