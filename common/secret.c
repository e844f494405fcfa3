#include "common/secret.h"

#include <glib.h>
#include <stdbool.h>

enum { SHORT_SECRET_BYTES = 8 };

static GMutex lock;
static GSList *secrets; /* longest first, so that a secret inside another does not split it */

static int longer_first(gconstpointer a, gconstpointer b)
{
    return (strlen(a) < strlen(b)) - (strlen(a) > strlen(b));
}

void secret_register(const char *secret)
{
    if (secret == NULL || *secret == '\0')
        return;
    g_mutex_lock(&lock);
    if (g_slist_find_custom(secrets, secret, (GCompareFunc)strcmp) == NULL)
        secrets = g_slist_insert_sorted(secrets, g_strdup(secret), longer_first);
    g_mutex_unlock(&lock);
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_';
}

void secret_register_within(const char *text, size_t start, size_t end)
{
    g_autofree char *secret = g_strndup(text + start, end - start);
    secret_register(secret);
    if (start == end || end - start >= SHORT_SECRET_BYTES)
        return;
    while (start > 0 && is_word_byte(text[start - 1]))
        start--;
    while (is_word_byte(text[end]))
        end++;
    g_autofree char *word = g_strndup(text + start, end - start);
    secret_register(word);
}

/* MySQL quotes only the first 80 characters from a syntax error on, which may end in the middle of a secret. */
static size_t cut_secret_length_at(const char *secret, const char *at)
{
    size_t length = 0;
    while (secret[length] != '\0' && secret[length] == at[length])
        length++;
    const bool is_cut = g_str_has_prefix(at + length, "...") || g_str_has_prefix(at + length, "' at line");
    return length >= SHORT_SECRET_BYTES && is_cut ? length : 0;
}

static size_t secret_length_at(const char *text, const char *at)
{
    for (const GSList *item = secrets; item != NULL; item = item->next) {
        const size_t length = strlen(item->data);
        if (strncmp(at, item->data, length) != 0)
            continue;
        const bool within_word = (at > text && is_word_byte(at[-1])) || is_word_byte(at[length]);
        if (length >= SHORT_SECRET_BYTES || !within_word)
            return length;
    }
    size_t longest = 0;
    for (const GSList *item = secrets; item != NULL; item = item->next)
        longest = MAX(longest, cut_secret_length_at(item->data, at));
    return longest;
}

char *secret_scrub(const char *text)
{
    GString *out = g_string_new(NULL);
    g_mutex_lock(&lock);
    for (const char *at = text; *at != '\0';) {
        const size_t length = secret_length_at(text, at);
        g_string_append_len(out, length > 0 ? "***" : at, length > 0 ? 3 : 1);
        at += MAX(length, 1);
    }
    g_mutex_unlock(&lock);
    return g_string_free(out, FALSE);
}
