/* A config's text, parsed. It is preprocessed first, since libconfig misreads several things silently. */
#pragma once

#include "common/error.h"

#include <libconfig.h>

enum {
    CONFIG_MAX_BYTES = 8 << 20, /* with all that it includes */
    CONFIG_MAX_NESTING = 16,    /* of brackets, and of includes */
    CONFIG_MAX_GROUP_SIZE = 2000,
    CONFIG_MAX_FILES = 5000,
};

/* Every number in it is a string node, with the digits as they were written. */
typedef struct Document Document;

Document *document_read(const char *path, GError **error);

/* `name` stands for the file in messages. */
Document *document_parse(const char *name, const char *text, GError **error);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

const config_setting_t *document_root(const Document *document);
const char *document_digest(const Document *document);

/* FILE:LINE */
char *document_place(const Document *document, const config_setting_t *node);

/* A file's bytes, with a NUL after them; refused past `limit`. Pipes work too. */
GString *file_read_limited(const char *path, size_t limit, GError **error);
