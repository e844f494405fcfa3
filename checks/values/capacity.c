#include "checks/values/capacity.h"

static bool integer_fits(const DbType *type, const Number *number)
{
    const int64_t bits = type->kind == TYPE_BOOLEAN ? 1 : type->length;
    const bool is_unsigned = type->is_unsigned || type->kind == TYPE_BOOLEAN;
    if (!number_is_finite(number) || number_places(number) > 0 || (is_unsigned && number->units < 0))
        return false;
    g_auto(Ratio) value = ratio_of_number(number);
    if (number->units < 0)
        mpz_com(mpq_numref(&value), mpq_numref(&value));
    return bits == UNBOUNDED || mpq_sgn(&value) == 0 ||
           (int64_t)mpz_sizeinbase(mpq_numref(&value), 2) <= bits - !is_unsigned;
}

static bool number_fits(const DbType *type, const Number *number)
{
    if (type->dynamic && !(number->form == NUMBER_SHORT && number->exponent == 0)) {
        g_autoptr(GString) scratch = g_string_new(NULL);
        const Number stored = number_from_real(number_to_real(number), false, scratch);
        return number_compare(&stored, number) == 0;
    }
    if (type->dynamic || type_is_float(type))
        return true;
    if (type->kind != TYPE_DECIMAL || type->length != UNBOUNDED)
        return integer_fits(type, number);
    return !number_is_finite(number) ||
           ((type->scale == UNBOUNDED || number_places(number) <= type->scale) &&
            !(type->is_unsigned && number->units < 0) &&
            (type->precision == UNBOUNDED || number_whole_digits(number) <= type->precision - MAX(type->scale, 0)));
}

static bool time_fits(const DbType *type, const Value *value)
{
    int64_t step = PICOS_PER_SECOND;
    for (int32_t place = 0; place < (type->scale == UNBOUNDED ? MOMENT_PLACES : MIN(type->scale, MOMENT_PLACES));
         place++)
        step /= 10;
    return type->dynamic || (value->moment.picos % step == 0 && (type->kind != TYPE_DATE || value->kind == VALUE_DATE));
}

/* -1 if it is not UTF-8. To GLib, a NUL is not. */
static int64_t count_characters(const char *text, size_t length)
{
    const char *const end = text + length;
    int64_t count = 0;
    for (const char *stop = text; !g_utf8_validate_len(text, (size_t)(end - text), &stop); text = stop + 1) {
        if (*stop != '\0')
            return -1;
        count += g_utf8_strlen(text, stop - text) + 1;
    }
    return count + g_utf8_strlen(text, end - text);
}

static bool text_fits(const DbType *type, const Value *value)
{
    if (type->dynamic)
        return true;
    const int64_t length =
        value->kind == VALUE_TEXT ? count_characters(value->data, value->length) : (int64_t)value->length;
    return length >= 0 && (type->length == UNBOUNDED || length <= type->length);
}

bool capacity_holds(const DbType *type, const CanonicalValue *canonical, const Value *value)
{
    if (canonical->kind == CANONICAL_NUMBER && (type_is_number(type) || type->kind == TYPE_ANY))
        return number_fits(type, &canonical->number);
    if (value->kind == VALUE_TEXT || value->kind == VALUE_BYTES)
        return type->kind == TYPE_UUID || text_fits(type, value);
    return time_fits(type, value);
}
