#include "alerting/mail.h"

#include <string.h>

#define ADDRESS "[A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]{1,64}@[A-Za-z0-9.-]{1,255}"

/* 39 bytes make an encoded word of 64 characters, which fits a line of 76 after the header's name. */
enum { WORD_BYTES = 39, BASE64_LINE = 76 };

char *mail_address(const char *mailbox)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("^(?|(" ADDRESS ")|[^<>[:cntrl:]]{0,100}<(" ADDRESS ")>)$", G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_utf8_validate(mailbox, -1, NULL) || !g_regex_match(pattern, mailbox, 0, &match))
        return NULL;
    return g_match_info_fetch(match, 1);
}

static void append_encoded_words(GString *out, const char *text)
{
    for (const char *start = text, *end = text; *start; start = end) {
        while (*end && g_utf8_next_char(end) - start <= WORD_BYTES)
            end = g_utf8_next_char(end);
        g_autofree char *encoded = g_base64_encode((const guchar *)start, (gsize)(end - start));
        g_string_append_printf(out, "%s=?UTF-8?B?%s?=", start == text ? "" : "\r\n ", encoded);
    }
}

static void append_mailbox(GString *out, const char *mailbox)
{
    g_autofree char *address = mail_address(mailbox);
    const char *bracket = strchr(mailbox, '<');
    g_autofree char *name = g_strndup(mailbox, bracket ? (gsize)(bracket - mailbox) : 0);
    g_strstrip(g_strdelimit(name, "\"\\", ' '));
    if (!*name) {
        g_string_append(out, address);
        return;
    }
    if (g_str_is_ascii(name))
        g_string_append_printf(out, "\"%s\"", name);
    else
        append_encoded_words(out, name);
    g_string_append_printf(out, " <%s>", address);
}

/* The names of days and months must be English, whatever the locale. */
static void append_date(GString *out, int64_t micros)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(micros / G_USEC_PER_SEC);
    g_autofree char *rest = g_date_time_format(time, "%Y %H:%M:%S +0000");
    g_string_append_printf(out, "%.3s, %d %.3s %s",
                           &"MonTueWedThuFriSatSun"[3 * (g_date_time_get_day_of_week(time) - 1)],
                           g_date_time_get_day_of_month(time),
                           &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * (g_date_time_get_month(time) - 1)], rest);
}

/* No line of a message comes near the 998 bytes that a mail's line may have. */
static void append_body(GString *out, const ComposedText *composed)
{
    g_autoptr(GString) body = g_string_new(NULL);
    g_string_printf(body, "%s\n\n%s\n", composed->title, composed->body);
    g_string_replace(body, "\n", "\r\n", 0);
    if (g_str_is_ascii(body->str)) {
        g_string_append_printf(out, "Content-Transfer-Encoding: 7bit\r\n\r\n%s", body->str);
        return;
    }
    g_string_append(out, "Content-Transfer-Encoding: base64\r\n\r\n");
    g_autofree char *encoded = g_base64_encode((const guchar *)body->str, body->len);
    for (size_t at = 0, length = strlen(encoded); at < length; at += BASE64_LINE)
        g_string_append_printf(out, "%.*s\r\n", BASE64_LINE, encoded + at);
}

char *mail_write(const Channel *channel, const Message *message, const ComposedText *composed)
{
    GString *out = g_string_new("Date: ");
    append_date(out, message->now);
    g_string_append(out, "\r\nFrom: ");
    append_mailbox(out, channel->from);
    for (char **to = channel->to; *to; to++) {
        g_string_append(out, to == channel->to ? "\r\nTo: " : ",\r\n ");
        append_mailbox(out, *to);
    }
    g_string_append(out, "\r\nSubject: ");
    if (g_str_is_ascii(composed->title) && !strstr(composed->title, "=?"))
        g_string_append(out, composed->title);
    else
        append_encoded_words(out, composed->title);

    g_autofree char *sender = mail_address(channel->from);
    g_string_append_printf(out, "\r\nMessage-ID: <%s%s>\r\n", message->id, strchr(sender, '@'));
    g_string_append(out, "Auto-Submitted: auto-generated\r\n"
                         "MIME-Version: 1.0\r\n"
                         "Content-Type: text/plain; charset=UTF-8\r\n");
    append_body(out, composed);
    return g_string_free(out, FALSE);
}
