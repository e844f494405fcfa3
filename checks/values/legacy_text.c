#include "checks/values/legacy_text.h"

#include "checks/values/bytes.h"

enum { MARK = 0xFF, MAX_UTF8_GROWTH = 4 };

/* iconv's names for the supersets that clients write to such columns. */
static const char *const supersets[][2] = {
    {"gbk", "GB18030"}, {"gb2312", "GB18030"},   {"gb18030", "GB18030"},   {"big5", "BIG5"},
    {"sjis", "CP932"},  {"cp932", "CP932"},      {"ujis", "EUC-JP"},       {"eucjpms", "EUC-JP-MS"},
    {"euckr", "CP949"}, {"greek", "ISO-8859-7"}, {"hebrew", "ISO-8859-8"}, {"cp1256", "CP1256"},
};

GIConv legacy_text_open_converter(const char *charset)
{
    for (size_t i = 0; i < G_N_ELEMENTS(supersets); i++)
        if (g_strcmp0(supersets[i][0], charset) == 0)
            return g_iconv_open("UTF-8", supersets[i][1]);
    return (GIConv)-1;
}

bool legacy_text_stored_bytes(const Value *value, Value *stored)
{
    const bool is_marked =
        (value->kind == VALUE_TEXT || value->kind == VALUE_BYTES) && value->length > 0 && (uint8_t)*value->data == MARK;
    const char *second = is_marked ? memchr(value->data + 1, MARK, value->length - 1) : NULL;
    if (second != NULL)
        *stored = value_bytes(second + 1, (size_t)(value->data + value->length - second - 1));
    return second != NULL;
}

/* In none of these sets is that byte part of a longer code. */
static size_t count_question_marks(const Value *text)
{
    size_t count = 0;
    for (size_t i = 0; i < text->length; i++)
        count += text->data[i] == '?';
    return count;
}

/* Of these sets only GB 18030 has a code for U+FFFD, and the server sends that without a mark. */
static bool is_mapped_whole(const Value *text, const Value *stored)
{
    return count_question_marks(text) == count_question_marks(stored) &&
           memmem(text->data, text->length, "\uFFFD", strlen("\uFFFD")) == NULL;
}

static bool convert(const Value *stored, GIConv converter, GString *buffer, Value *text)
{
    char *in = (char *)stored->data;
    gsize in_left = stored->length;
    gsize out_left = MAX_UTF8_GROWTH * stored->length;
    char *out = bytes_reserve(g_string_truncate(buffer, 0), out_left);
    if (converter == (GIConv)-1 || g_iconv(converter, &in, &in_left, &out, &out_left) == (gsize)-1)
        return false;
    *text = value_text(buffer->str, (size_t)(out - buffer->str));
    return true;
}

Value legacy_text_decode(const Value *value, GIConv converter, GString *buffer)
{
    Value stored;
    if (G_LIKELY(!legacy_text_stored_bytes(value, &stored)))
        return value_text(value->data, value->length);
    Value text = value_text(value->data + 1, value->length - stored.length - 2);
    /* The server leaves its text out where both together would pass max_allowed_packet. */
    if (text.length > 0 && is_mapped_whole(&text, &stored))
        return text;
    if (convert(&stored, converter, buffer, &text))
        return text;
    /* Bytes that happen to be UTF-8 keep their mark, or they would equal that other text. */
    const bool looks_like_text = g_utf8_validate_len(stored.data, stored.length, NULL);
    return value_bytes(stored.data - looks_like_text, stored.length + looks_like_text);
}
