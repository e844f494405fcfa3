/* Decodes the messages of a binary COPY. */
#pragma once

#include "checks/db/db.h"

typedef struct {
    const DbQuery *query;
    Value *row;
    GString **digits; /* by column: the text of a numeric too long for VALUE_NUMBER */
    bool started;
    bool ended; /* the trailer was seen */
} CopyReader;

void copy_reader_init(CopyReader *reader, const DbQuery *query);
void copy_reader_clear(CopyReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CopyReader, copy_reader_clear)

/* Takes one CopyData message, which holds whole rows, and gives them to the query's sink. */
MUST_CHECK bool copy_reader_feed(CopyReader *reader, const char *data, size_t length, GError **error);
