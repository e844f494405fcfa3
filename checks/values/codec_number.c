#include "checks/values/codec_number.h"

#include <float.h>
#include <math.h>

static bool read_boolean(const Value *text, Number *number)
{
    static const char *const words[] = {"false", "true", "f", "t", "no", "yes", "n", "y", "off", "on"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strlen(words[i]) == text->length && g_ascii_strncasecmp(words[i], text->data, text->length) == 0) {
            *number = (Number){.units = (int64_t)(i % 2)};
            return true;
        }
    }
    return false;
}

static Number from_real(Codec *codec, double real, bool single)
{
    single = single || (codec->float_width == TYPE_FLOAT32 && fabs(real) < 0x1.ffffffp127);
    return number_from_real(single ? (float)real : real, single, codec->scratch);
}

/* A decimal of up to 15 digits, or 6, is already the shortest for its float. */
static void fit_to_float(Codec *codec, Number *number)
{
    const bool single = codec->float_width == TYPE_FLOAT32;
    const double most = single ? 1e6 : 1e15;
    if (number->form == NUMBER_SHORT && fabs((double)number->units) < most && number->exponent > FLT_MIN_10_EXP)
        return;
    const double real = number_to_real(number);
    if (isfinite(real))
        *number = from_real(codec, real, false);
}

bool codec_read_number(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    const Comparison *comparison = &codec->comparison;
    Number *number = &canonical->number;
    if (value->kind == VALUE_FLOAT32 || value->kind == VALUE_FLOAT64) {
        *number = from_real(codec, value->real, value->kind == VALUE_FLOAT32);
    } else {
        if (value->kind == VALUE_NUMBER)
            *number = number_from_units(value->units, -value->scale, codec->scratch);
        else if (!value_has_bytes(value) ||
                 !(number_parse(value->data, value->length, type_is_number(codec->type), codec->scratch, number) ||
                   (comparison->booleans && read_boolean(value, number))))
            return false;
        if (codec->float_width != TYPE_OTHER)
            fit_to_float(codec, number);
    }
    if (comparison->rounds)
        *number = number_round(number, comparison->options.scale, comparison->options.digits,
                               comparison->options.rounding, codec->scratch);
    canonical->kind = CANONICAL_NUMBER;
    return true;
}

Value codec_number_value(Codec *codec, const Number *number)
{
    if (type_is_float(codec->type)) {
        const bool single = codec->type->kind == TYPE_FLOAT32;
        const double real = number_to_real(number);
        return (Value){.kind = single ? VALUE_FLOAT32 : VALUE_FLOAT64,
                       .real = single && fabs(real) < 0x1.ffffffp127 ? (float)real : real};
    }
    if (number->form == NUMBER_SHORT)
        return (Value){.kind = VALUE_NUMBER, .units = number->units, .scale = -number->exponent};
    number_append(g_string_truncate(codec->text, 0), number);
    return value_text(codec->text->str, codec->text->len);
}
