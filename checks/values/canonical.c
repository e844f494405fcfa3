#include "checks/values/canonical.h"

void canon_write_long_number(GString *out, const Number *number)
{
    const uint64_t fields[] = {CANON_NUMBER, number->form, zigzag(number->units), zigzag(number->exponent)};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        bytes_add_varint(out, fields[i]);
    bytes_add_counted(out, number->length > 0 ? number->digits : "", number->length);
}

Canon canon_take(const char **at)
{
    const uint8_t tag = (uint8_t) * (*at)++;
    Canon canon = {.kind = tag >= CANON_TAG_INTEGER ? CANON_NUMBER : (CanonKind)tag};
    if (tag >= CANON_TAG_INTEGER) {
        canon.number.exponent = tag >= CANON_TAG_DECIMAL ? -(uint8_t) * (*at)++ : 0;
        uint64_t units = 0;
        for (int i = 0; i < (tag & CANON_SIZE_MASK); i++)
            units |= (uint64_t)(uint8_t) * (*at)++ << (8 * i);
        canon.number.units = unzigzag(units);
    } else if (canon.kind == CANON_NUMBER) {
        canon.number.form = (NumberForm)varint_take(at);
        canon.number.units = unzigzag(varint_take(at));
        canon.number.exponent = (int32_t)unzigzag(varint_take(at));
        canon.number.digits = bytes_take_counted(at, &canon.number.length);
    } else if (canon.kind >= CANON_TEXT) {
        canon.data = bytes_take_counted(at, &canon.length);
    } else if (canon.kind != CANON_NULL) {
        memcpy(&canon.moment, *at, sizeof canon.moment);
        *at += sizeof canon.moment;
    }
    return canon;
}

bool canon_any_null(const char *bytes, size_t length)
{
    if (memchr(bytes, CANON_NULL, length) == NULL)
        return false;
    for (const char *at = bytes; at < bytes + length;)
        if (canon_take(&at).kind == CANON_NULL)
            return true;
    return false;
}

int canon_compare(const Canon *a, const Canon *b)
{
    if (a->kind != b->kind || a->kind == CANON_NULL)
        return (int)a->kind - (int)b->kind;
    if (a->kind == CANON_NUMBER)
        return number_compare(&a->number, &b->number);
    if (a->kind < CANON_TEXT)
        return moment_compare(a->moment, b->moment);
    return bytes_compare(a->data, a->length, b->data, b->length);
}

int canon_compare_runs(const char *a, size_t a_length, const char *b, size_t b_length)
{
    const char *a_end = a + a_length;
    const char *b_end = b + b_length;
    while (a < a_end && b < b_end) {
        const Canon first = canon_take(&a);
        const Canon second = canon_take(&b);
        const int order = canon_compare(&first, &second);
        if (order != 0)
            return order;
    }
    return (a < a_end) - (b < b_end);
}
