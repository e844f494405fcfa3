/* ${NAME} and ${file:PATH} in a setting's text. */
#pragma once

#include "common/error.h"

enum { SECRET_FILE_MAX_BYTES = 64 << 10 };

/* $${ stands for ${. A file's last line end is dropped, and its content is registered as a secret. */
char *expand_references(const char *text, GError **error);

/* The same, but a variable's value is registered too. */
char *expand_references_as_secrets(const char *text, GError **error);

/* Whether each ${ is closed. It resolves none. */
bool expand_is_well_formed(const char *text);
