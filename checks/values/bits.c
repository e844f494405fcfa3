/*
 * Against bit(n), a text of exactly n binary digits is those bits, and any other is read as a decimal number. No text
 * has both meanings: as a decimal number, n digits either begin with a zero, or are too much for n bits, or are 0 or 1.
 */
#include "checks/values/bits.h"

#include "checks/values/codec_number.h"

/* More would make a number of over MAX_NUMBER_DIGITS. */
enum { MAX_BITS_OF_NUMBER = 3 * MAX_NUMBER_DIGITS };

static bool has_digits(const DbType *type)
{
    return type->notation == NOTATION_BITS && !type_is_number(type);
}

static bool is_varying(const DbType *type)
{
    return strstr(type->name, "varying") != NULL;
}

static bool is_binary_digits(const Value *value)
{
    for (size_t i = 0; value->kind == VALUE_TEXT && i < value->length; i++)
        if (value->data[i] != '0' && value->data[i] != '1')
            return false;
    return value->kind == VALUE_TEXT;
}

/* Whether the type holds these digits without padding or cutting them. */
static bool holds(const DbType *type, const Value *digits)
{
    const int64_t length = (int64_t)digits->length;
    return is_binary_digits(digits) &&
           (type->length == UNBOUNDED || (is_varying(type) ? length <= type->length : length == type->length));
}

/* The number of bits that the other side's type fixes, or UNBOUNDED. */
static int64_t other_width(const Codec *codec)
{
    const DbType *other = codec->comparison.types[!codec->side];
    return other->notation == NOTATION_BITS ? other->length : UNBOUNDED;
}

static bool suits_number(const DbType *own, const DbType *other)
{
    if (has_digits(own))
        return type_is_number(other);
    return other->notation == NOTATION_NONE && (other->kind == TYPE_TEXT || other->kind == TYPE_ANY);
}

/* A varying string's length is part of its value, so only one length may stand for each number. */
static bool stands_for_number(const Codec *codec, const Value *value)
{
    if (!is_binary_digits(value) || value->length == 0 || value->length > MAX_BITS_OF_NUMBER)
        return false;
    if (has_digits(codec->type) && !is_varying(codec->type))
        return true;
    if (other_width(codec) != UNBOUNDED)
        return (int64_t)value->length == other_width(codec);
    return has_digits(codec->type) && (value->data[0] == '1' || value->length == 1);
}

static bool read_bits(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    if (type_is_number(codec->type) || codec->leniency != 0)
        return false;
    if (!stands_for_number(codec, value)) {
        if (!has_digits(codec->type) || !value_has_bytes(value))
            return false;
        *canonical = (CanonicalValue){.kind = CANONICAL_TEXT, .data = value->data, .length = value->length};
        return true;
    }
    g_autofree char *digits = g_strndup(value->data, value->length);
    g_auto(Ratio) ratio = ratio_zero();
    mpq_set_str(&ratio, digits, 2);
    g_autofree char *decimal = ratio_text(&ratio);
    g_string_assign(codec->text, decimal);
    const Value number = value_text(codec->text->str, codec->text->len);
    return codec_read_number(codec, &number, canonical);
}

/* With zeros in front, up to `width` digits. */
static bool write_digits(Codec *codec, const Number *number, int64_t width, Value *value)
{
    if (!number_is_finite(number) || number_places(number) > 0 || number->units < 0)
        return false;
    g_auto(Ratio) ratio = ratio_of_number(number);
    const size_t length = mpz_sizeinbase(mpq_numref(&ratio), 2);
    const size_t zeros = (size_t)MAX(width - (int64_t)length, 0);
    g_string_set_size(codec->text, zeros + length + 1);
    memset(codec->text->str, '0', zeros);
    mpz_get_str(codec->text->str + zeros, 2, mpq_numref(&ratio));
    *value = value_text(codec->text->str, zeros + length);
    return true;
}

static bool write_string(Codec *codec, const CanonicalValue *canonical, Value *value)
{
    if (!codec_plain_value(codec, canonical, value))
        return false;
    return !has_digits(codec->type) || holds(codec->type, value);
}

/* Text gets what the other side's engine shows: PostgreSQL's digits, or for MySQL's BIT, an integer, its number. */
static bool write_bits(Codec *codec, const CanonicalValue *canonical, Value *value)
{
    const DbType *type = codec->type;
    if (canonical->kind != CANONICAL_NUMBER)
        return write_string(codec, canonical, value);
    if (has_digits(type)) {
        const int64_t width = is_varying(type) ? other_width(codec) : type->length;
        return write_digits(codec, &canonical->number, width, value) && holds(type, value);
    }
    const bool shows_digits = codec->comparison.types[!codec->side]->kind == TYPE_DECIMAL;
    if (type->kind == TYPE_TEXT && shows_digits && (type->length == UNBOUNDED || type->length >= other_width(codec)))
        return write_digits(codec, &canonical->number, other_width(codec), value);
    return codec_plain_value(codec, canonical, value);
}

const NotationReader bits_reader = {
    .kind = COMPARE_NUMBER, .suits = suits_number, .read = read_bits, .write = write_bits};

char *bits_show_beside(Codec *codec, const Value *value, const Codec *other_codec, const Value *other)
{
    if (codec->comparison.reader != &bits_reader || codec->type->notation != NOTATION_BITS ||
        !type_is_number(codec->type) || !is_binary_digits(other))
        return NULL;
    if (!has_digits(other_codec->type) && (int64_t)other->length != codec->type->length)
        return NULL;
    CanonicalValue canonical;
    if (!codec_read(codec, value, &canonical, NULL) || canonical.kind != CANONICAL_NUMBER)
        return NULL;
    Value digits;
    return write_digits(codec, &canonical.number, codec->type->length, &digits) ? value_to_text(&digits) : NULL;
}

static bool suits_string(const DbType *own, const DbType *other)
{
    return has_digits(own) && notation_suits_like_or_text(own, other);
}

const NotationReader bit_string_reader = {.kind = COMPARE_TEXT, .suits = suits_string, .write = write_string};
