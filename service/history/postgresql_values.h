/* Turns values into the text that a PostgreSQL history takes, with codes for what it cannot store. */
#pragma once

#include "service/history/rows.h"

typedef struct {
    GHashTable *storable; /* from each character that the server was asked about to its answer; NULL if all are */
    uint64_t coded_texts; /* see store_coded_texts() */
} ValueEncoder;

/* Adds to the set `untested` each character in `args` that the server must be asked about before they are encoded. */
void value_encoder_find_untested(const ValueEncoder *encoder, const Arg *args, GHashTable *untested);

/* A string for each value, or NULL for NULL. */
GPtrArray *value_encoder_row(ValueEncoder *encoder, const Arg *args);

/* An array literal for each column of `rows`, whose elements are lists of Arg. */
GPtrArray *value_encoder_columns(ValueEncoder *encoder, const GPtrArray *rows);

/* The INSERT that takes those arrays. */
char *insert_columns_sql(const char *into, const GPtrArray *rows);
