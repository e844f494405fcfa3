#include "checks/values/canonical.h"

void canonical_write_long_number(GString *out, const Number *number)
{
    const uint64_t fields[] = {CANONICAL_NUMBER, number->form, zigzag(number->units), zigzag(number->exponent)};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        bytes_add_varint(out, fields[i]);
    bytes_add_counted(out, number->length > 0 ? number->digits : "", number->length);
}

CanonicalValue canonical_take(const char **at)
{
    const uint8_t tag = (uint8_t) * (*at)++;
    CanonicalValue canonical = {.kind = tag >= CANONICAL_TAG_INTEGER ? CANONICAL_NUMBER : (CanonicalKind)tag};
    if (tag >= CANONICAL_TAG_INTEGER) {
        canonical.number.exponent = tag >= CANONICAL_TAG_DECIMAL ? -(uint8_t) * (*at)++ : 0;
        uint64_t units = 0;
        for (int i = 0; i < (tag & CANONICAL_SIZE_MASK); i++)
            units |= (uint64_t)(uint8_t) * (*at)++ << (8 * i);
        canonical.number.units = unzigzag(units);
    } else if (canonical.kind == CANONICAL_NUMBER) {
        canonical.number.form = (NumberForm)varint_take(at);
        canonical.number.units = unzigzag(varint_take(at));
        canonical.number.exponent = (int32_t)unzigzag(varint_take(at));
        canonical.number.digits = bytes_take_counted(at, &canonical.number.length);
    } else if (canonical.kind >= CANONICAL_TEXT) {
        canonical.data = bytes_take_counted(at, &canonical.length);
    } else if (canonical.kind != CANONICAL_NULL) {
        memcpy(&canonical.moment, *at, sizeof canonical.moment);
        *at += sizeof canonical.moment;
    }
    return canonical;
}

bool canonical_any_null(const char *bytes, size_t length)
{
    if (memchr(bytes, CANONICAL_NULL, length) == NULL)
        return false;
    for (const char *at = bytes; at < bytes + length;)
        if (canonical_take(&at).kind == CANONICAL_NULL)
            return true;
    return false;
}

int canonical_compare(const CanonicalValue *a, const CanonicalValue *b)
{
    if (a->kind != b->kind || a->kind == CANONICAL_NULL)
        return (int)a->kind - (int)b->kind;
    if (a->kind == CANONICAL_NUMBER)
        return number_compare(&a->number, &b->number);
    if (a->kind < CANONICAL_TEXT)
        return moment_compare(a->moment, b->moment);
    return bytes_compare(a->data, a->length, b->data, b->length);
}

int canonical_compare_tuples(const char *a, size_t a_length, const char *b, size_t b_length)
{
    const char *a_end = a + a_length;
    const char *b_end = b + b_length;
    while (a < a_end && b < b_end) {
        const CanonicalValue first = canonical_take(&a);
        const CanonicalValue second = canonical_take(&b);
        const int order = canonical_compare(&first, &second);
        if (order != 0)
            return order;
    }
    return (a < a_end) - (b < b_end);
}

bool canonical_is_time(const CanonicalValue *canonical)
{
    return (canonical->kind == CANONICAL_MOMENT || canonical->kind == CANONICAL_TIME) &&
           moment_is_finite(canonical->moment);
}

int64_t canonical_seconds_later(const CanonicalValue *a, const CanonicalValue *b)
{
    if (!canonical_is_time(a) || a->kind != b->kind || !canonical_is_time(b))
        return 0;
    const int64_t seconds = a->moment.seconds - b->moment.seconds;
    return seconds - (seconds > 0 && a->moment.picos < b->moment.picos) +
           (seconds < 0 && a->moment.picos > b->moment.picos);
}
