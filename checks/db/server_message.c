#include "checks/db/server_message.h"

#include <glib.h>
#include <string.h>

/* PostgreSQL's messages for these quote the names of encodings, and give bytes in hex. */
#define INVALID_BYTES "22021"
#define UNTRANSLATABLE_CHARACTER "22P05"

size_t server_message_shown_length(const char *state, const char *message, const char *quotes)
{
    const char *bytes = strstr(message, "0x");
    if (bytes != NULL && strcmp(state, INVALID_BYTES) == 0)
        return (size_t)(bytes - message);
    /* The code of that one character is what it takes to find the row. */
    if (!g_str_has_prefix(state, "22") || (bytes != NULL && strcmp(state, UNTRANSLATABLE_CHARACTER) == 0))
        return strlen(message);
    return strcspn(message, quotes);
}
