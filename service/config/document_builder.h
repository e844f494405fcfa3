/* Putting a Document together from the text that the scanner gives. Lines are that text's. */
#pragma once

#include "service/config/document.h"

Document *document_new(void);

/* From `line` on, the text comes from that line of that file. Returns the document's own copy of `file`. */
const char *document_mark_origin(Document *document, unsigned line, const char *file, unsigned line_in_file);

/* Takes the string. */
void document_add_warning(Document *document, char *warning);

/* `text` is one { group }, which begins on `line`. */
MUST_CHECK bool document_add_entry(Document *document, const char *text, unsigned line, GError **error);

/* For entries that do not parse, as their file has them. With `is_unread`, there may be others that it does not show.
 */
void document_add_mistake(Document *document, const char *text, unsigned line, const char *mistake, bool is_unread);

/* Keeps only the first `count` entries. */
void document_drop_entries(Document *document, guint count);

/* Whether settings of the top level, which begin on `line`, parse. */
MUST_CHECK bool document_try_settings(const Document *document, const char *text, unsigned line, GError **error);

/* `text` is all but the entries. Each `tables` list after the first has been renamed to this prefix and a number. */
#define LATER_TABLES "tables*"
MUST_CHECK bool document_finish(Document *document, const char *text, GError **error);
