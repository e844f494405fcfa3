#include "checks/values/total.h"

#include "checks/values/bytes.h"

enum { MAX_PLACES = 30, HAS_OVERFLOW = 1, HAS_LEFT_OUT = 2, FLAG_BITS = 2, RATIO_BASE = 32 };

void total_clear(Total *total)
{
    if (total->overflow != NULL) {
        mpq_clear(total->overflow);
        g_free(total->overflow);
    }
    *total = (Total){0};
}

static void add_ratio(Total *total, const Ratio *ratio)
{
    if (total->overflow == NULL) {
        total->overflow = g_new(Ratio, 1);
        mpq_init(total->overflow);
    }
    mpq_add(total->overflow, total->overflow, ratio);
}

static Ratio ratio_of_units(Int128 units, int32_t places)
{
    Ratio ratio = ratio_of_count((int64_t)(units >> 64));
    mpz_mul_2exp(mpq_numref(&ratio), mpq_numref(&ratio), 64);
    mpz_add_ui(mpq_numref(&ratio), mpq_numref(&ratio), (uint64_t)units);
    mpz_ui_pow_ui(mpq_denref(&ratio), 10, (unsigned long)places);
    mpq_canonicalize(&ratio);
    return ratio;
}

static bool shift_left(Int128 *units, int32_t places)
{
    for (; places > 0; places--)
        if (__builtin_mul_overflow(*units, 10, units))
            return false;
    return true;
}

static void add_units(Total *total, Int128 units, int32_t places, int64_t times)
{
    const int32_t common = MAX(places, total->places);
    Int128 sum = total->units;
    Int128 term = units;
    if (G_LIKELY(common <= MAX_PLACES && shift_left(&sum, common - total->places) &&
                 shift_left(&term, common - places) && (times == 1 || !__builtin_mul_overflow(term, times, &term)) &&
                 !__builtin_add_overflow(sum, term, &sum))) {
        total->units = sum;
        total->places = common;
        return;
    }
    g_auto(Ratio) ratio = ratio_of_units(units, places);
    g_auto(Ratio) factor = ratio_of_count(times);
    mpq_mul(&ratio, &ratio, &factor);
    add_ratio(total, &ratio);
}

void total_add_number(Total *total, const Number *number)
{
    if (G_LIKELY(number->form == NUMBER_SHORT)) {
        add_units(total, number->units, -number->exponent, 1);
        return;
    }
    g_auto(Ratio) ratio = ratio_of_number(number);
    add_ratio(total, &ratio);
}

void total_add(Total *total, const Total *other, int64_t times)
{
    add_units(total, other->units, other->places, times);
    if (other->overflow != NULL) {
        g_auto(Ratio) term = ratio_of_count(times);
        mpq_mul(&term, &term, other->overflow);
        add_ratio(total, &term);
    }
    for (LeftOut kind = 0; kind < LEFT_KINDS; kind++)
        total->left_out[kind] += other->left_out[kind] * times;
    total->not_finite_hash += other->not_finite_hash * (uint64_t)times;
}

Ratio total_ratio(const Total *total)
{
    Ratio ratio = ratio_of_units(total->units, total->places);
    if (total->overflow != NULL)
        mpq_add(&ratio, &ratio, total->overflow);
    return ratio;
}

int total_sign(const Total *total)
{
    if (total->overflow == NULL)
        return (total->units > 0) - (total->units < 0);
    g_auto(Ratio) ratio = total_ratio(total);
    return mpq_sgn(&ratio);
}

char *total_text(const Total *total)
{
    g_auto(Ratio) ratio = total_ratio(total);
    return ratio_text(&ratio);
}

void total_write(GString *out, const Total *total)
{
    const bool left_out = total->left_out[LEFT_NULL] || total->left_out[LEFT_OUT_OF_RANGE] ||
                          total->left_out[LEFT_NOT_FINITE] || total->not_finite_hash;
    bytes_add_varint(out, (uint64_t)total->places << FLAG_BITS | (total->overflow != NULL ? HAS_OVERFLOW : 0) |
                              (left_out ? HAS_LEFT_OUT : 0));
    bytes_add_varint(out, zigzag((int64_t)total->units));
    bytes_add_varint(out, zigzag((int64_t)(total->units >> 64)));
    if (total->overflow != NULL) {
        g_autofree char *text = mpq_get_str(NULL, RATIO_BASE, total->overflow);
        bytes_add_counted(out, text, strlen(text) + 1);
    }
    for (LeftOut kind = 0; kind < LEFT_KINDS && left_out; kind++)
        bytes_add_varint(out, zigzag(total->left_out[kind]));
    if (left_out)
        bytes_add_varint(out, total->not_finite_hash);
}

void total_add_written(Total *total, const char **at)
{
    const uint64_t head = varint_take(at);
    const uint64_t low = (uint64_t)unzigzag(varint_take(at));
    const Int128 high = unzigzag(varint_take(at));
    add_units(total, high * ((Int128)1 << 64) + low, (int32_t)(head >> FLAG_BITS), 1);
    if (head & HAS_OVERFLOW) {
        size_t length = 0;
        g_auto(Ratio) ratio = ratio_zero();
        mpq_set_str(&ratio, bytes_take_counted(at, &length), RATIO_BASE);
        add_ratio(total, &ratio);
    }
    for (LeftOut kind = 0; kind < LEFT_KINDS && (head & HAS_LEFT_OUT); kind++)
        total->left_out[kind] += unzigzag(varint_take(at));
    if (head & HAS_LEFT_OUT)
        total->not_finite_hash += varint_take(at);
}
