/* A config's text, parsed. It is preprocessed first, since libconfig misreads several things silently. */
#pragma once

#include "common/error.h"

#include <libconfig.h>

enum {
    CONFIG_MAX_BYTES = 8 << 20, /* with all that it includes */
    CONFIG_MAX_NESTING = 16,    /* of brackets, and of includes */
    CONFIG_MAX_GROUP_SIZE = 2000,
    CONFIG_MAX_FILES = 5000,
    CONFIG_MAX_ENTRIES = 100000,
};

/* An entry of `tables`. Each is parsed apart, so that a mistake in its syntax is its own. */
typedef struct {
    const config_setting_t *node; /* a group; after a mistake, what entries_salvage() made of the text */
    const char *mistake;          /* "FILE:LINE: …", or NULL */
    bool is_unread;               /* it stands for a file that could hold any table */
} DocumentEntry;

/* Every number in it is a string node, with the digits as they were written. */
typedef struct Document Document;

Document *document_read(const char *path, GError **error);

/* `name` stands for the file in messages. */
Document *document_parse(const char *name, const char *text, GError **error);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* Its `tables` list is empty: the entries of every such list are in document_entries(). */
const config_setting_t *document_root(const Document *document);

/* DocumentEntry, in order. */
const GArray *document_entries(const Document *document);

/* Strings, each with its place: what is no mistake, but likely not meant. */
const GPtrArray *document_warnings(const Document *document);
const char *document_digest(const Document *document);

/* FILE:LINE */
char *document_place(const Document *document, const config_setting_t *node);

/* Its line, counted through all the files in the order in which they were read. */
unsigned document_line(const config_setting_t *node);

/* A file's bytes, with a NUL after them; refused past `limit`. Pipes work too. */
GString *file_read_limited(const char *path, size_t limit, GError **error);
