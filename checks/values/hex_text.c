/*
 * Text in hex is decoded once, and binary never. The canonical spelling is the bytes themselves, unless they would be
 * taken for hex: then it is their own hex. So bytes that were encoded twice differ from those that were encoded once.
 */
#include "checks/values/hex_text.h"

enum { PREFIX_LENGTH = sizeof "\\x" - 1 };

bool hex_text_is_valid(const char *data, size_t length)
{
    if (length < PREFIX_LENGTH || length % 2 != 0 || memcmp(data, "\\x", PREFIX_LENGTH) != 0)
        return false;
    for (size_t i = PREFIX_LENGTH; i < length; i++)
        if (!g_ascii_isxdigit(data[i]))
            return false;
    return true;
}

static Value decode(GString *out, const char *hex, size_t length)
{
    g_string_set_size(out, length / 2);
    return value_bytes(out->str, value_decode_hex(out->str, hex + PREFIX_LENGTH, length - PREFIX_LENGTH));
}

static Value encode(GString *out, const char *data, size_t length)
{
    value_append_hex(g_string_assign(out, "\\x"), data, length);
    return value_text(out->str, out->len);
}

static bool suits(const DbType *own, const DbType *other)
{
    return own->kind == TYPE_BINARY && other->notation == NOTATION_NONE &&
           (other->kind == TYPE_TEXT || other->kind == TYPE_ANY);
}

static bool read_hex(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    if (!value_has_bytes(value) || !hex_text_is_valid(value->data, value->length))
        return false;
    const bool is_text = value->kind == VALUE_TEXT && codec->type->kind != TYPE_BINARY;
    Value spelled = is_text ? decode(codec->scratch, value->data, value->length) : *value;
    if (hex_text_is_valid(spelled.data, spelled.length)) {
        g_autofree char *bytes = g_memdup2(spelled.data, spelled.length);
        spelled = encode(codec->scratch, bytes, spelled.length);
    }
    codec->leniency = spelled.length == 0 && comparison_is_lenient(&codec->comparison);
    *canonical = (CanonicalValue){
        .kind = codec->leniency != 0 ? CANONICAL_NULL : CANONICAL_TEXT, .data = spelled.data, .length = spelled.length};
    return true;
}

static bool is_readable(const char *data, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (g_ascii_iscntrl(data[i]) && !g_ascii_isspace(data[i]))
            return false;
    return g_utf8_validate_len(data, length, NULL);
}

static bool write_hex(Codec *codec, const CanonicalValue *canonical, Value *value)
{
    if (codec->type->kind != TYPE_TEXT && hex_text_is_valid(canonical->data, canonical->length))
        *value = decode(codec->text, canonical->data, canonical->length);
    else if (codec->type->kind == TYPE_TEXT && !is_readable(canonical->data, canonical->length))
        *value = encode(codec->text, canonical->data, canonical->length);
    else
        return codec_plain_value(codec, canonical, value);
    return true;
}

const NotationReader hex_text_reader = {.kind = COMPARE_NOTATION, .suits = suits, .read = read_hex, .write = write_hex};
