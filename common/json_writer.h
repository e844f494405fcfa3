/* Writes an indented JSON document piece by piece, so that it need never be in memory whole. */
#pragma once

#include "common/json_util.h"

#include <stdbool.h>
#include <stdio.h>

/* Start with {.out = …}. The caller looks for write errors on `out`. */
typedef struct {
    FILE *out;
    int depth;
    bool has_items; /* the innermost open object or array */
} JsonWriter;

/* `name` is that of a member inside an object, and otherwise NULL. */
void json_writer_begin_object(JsonWriter *writer, const char *name);
void json_writer_begin_array(JsonWriter *writer, const char *name);
void json_writer_end_object(JsonWriter *writer);
void json_writer_end_array(JsonWriter *writer);

/* Takes the reference. */
void json_writer_add(JsonWriter *writer, const char *name, json_t *value);

/* Adds each member of `object` to the open one, and takes the reference. */
void json_writer_add_members(JsonWriter *writer, json_t *object);
