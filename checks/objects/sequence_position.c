/* A sequence that descends is mirrored, so that all below can count upwards. */
#include "checks/objects/sequence_position.h"

#include <gmp.h>

typedef struct {
    bool descends;
    mpz_t step;
    mpz_t next;     /* after the values in memory */
    mpz_t cached;   /* how far the values in memory can reach back */
    mpz_t earliest; /* that can be given out next */
    mpz_t end;      /* the last that it can give, if `has_end` */
    bool has_end;
    mpz_t last;
    mpz_t scratch;
} SequenceNumbers;

static void numbers_clear(SequenceNumbers *numbers)
{
    mpz_clears(numbers->step, numbers->next, numbers->cached, numbers->earliest, numbers->end, numbers->last,
               numbers->scratch, NULL);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SequenceNumbers, numbers_clear)

bool sequence_descends(const SequenceState *state)
{
    return state->increment != NULL && *state->increment == '-';
}

/* Drops a fraction. */
static bool parse(const SequenceNumbers *numbers, const char *text, mpz_t value)
{
    if (text == NULL || strpbrk(text, "eE") != NULL)
        return false;
    g_autofree char *whole = g_strndup(text, strcspn(text, "."));
    if (mpz_set_str(value, whole, 10) != 0)
        return false;
    if (numbers->descends)
        mpz_neg(value, value);
    return true;
}

static char *text_of(SequenceNumbers *numbers, const mpz_t value)
{
    mpz_mul_si(numbers->scratch, value, numbers->descends ? -1 : 1);
    return mpz_get_str(g_malloc(mpz_sizeinbase(numbers->scratch, 10) + 2), 10, numbers->scratch);
}

/* It initialises `numbers` even if it fails. */
static bool read_numbers(const SequenceState *state, SequenceNumbers *numbers)
{
    *numbers = (SequenceNumbers){.descends = sequence_descends(state)};
    mpz_inits(numbers->step, numbers->next, numbers->cached, numbers->earliest, numbers->end, numbers->last,
              numbers->scratch, NULL);
    if (!parse(numbers, state->increment, numbers->step))
        return false;
    if (!parse(numbers, state->stored, numbers->next))
        return false;
    if (!state->is_next)
        mpz_add(numbers->next, numbers->next, numbers->step);
    if (state->cached != NULL && mpz_set_str(numbers->cached, state->cached, 10) != 0)
        return false;
    mpz_mul(numbers->cached, numbers->cached, numbers->step);
    mpz_set(numbers->earliest, numbers->next);
    if (!state->is_unused)
        mpz_sub(numbers->earliest, numbers->next, numbers->cached);
    numbers->has_end = parse(numbers, numbers->descends ? state->minimum : state->maximum, numbers->end);
    if (!state->cycles || !numbers->has_end || mpz_cmp(numbers->earliest, numbers->end) <= 0)
        return true;
    const bool has_start = parse(numbers, numbers->descends ? state->maximum : state->minimum, numbers->next);
    mpz_set(numbers->earliest, numbers->next);
    return has_start;
}

static void limit_to_type(SequenceNumbers *numbers, const DbType *type)
{
    if (type == NULL || type->kind != TYPE_INTEGER || type->length <= 0)
        return;
    mpz_ui_pow_ui(numbers->scratch, 2, (unsigned long)type->length - !type->is_unsigned);
    if (!numbers->descends)
        mpz_sub_ui(numbers->scratch, numbers->scratch, 1);
    else if (type->is_unsigned)
        mpz_set_ui(numbers->scratch, 0);
    if (!numbers->has_end || mpz_cmp(numbers->scratch, numbers->end) < 0)
        mpz_set(numbers->end, numbers->scratch);
    numbers->has_end = true;
}

static bool is_past_end(const SequenceNumbers *numbers, const mpz_t value)
{
    return numbers->has_end && mpz_cmp(value, numbers->end) > 0;
}

SequencePosition sequence_position(const SequenceState *state, const char *last, const DbType *type)
{
    g_auto(SequenceNumbers) numbers;
    if (!read_numbers(state, &numbers) || (last != NULL && !parse(&numbers, last, numbers.last)))
        return (SequencePosition){.standing = SEQUENCE_UNKNOWN};
    limit_to_type(&numbers, type);
    SequencePosition position = {.standing =
                                     is_past_end(&numbers, numbers.earliest) ? SEQUENCE_EXHAUSTED : SEQUENCE_AHEAD,
                                 .next = text_of(&numbers, numbers.next),
                                 .last = last != NULL ? text_of(&numbers, numbers.last) : NULL};
    if (last == NULL || mpz_cmp(numbers.earliest, numbers.last) > 0)
        return position;
    const bool is_behind = mpz_cmp(numbers.next, numbers.last) <= 0;
    mpz_add(numbers.next, numbers.last, numbers.step);
    if (is_past_end(&numbers, numbers.next)) {
        position.standing = SEQUENCE_EXHAUSTED;
        return position;
    }
    /* Where a whole cache's worth would not fit, the very next value has to do. */
    mpz_add(numbers.earliest, numbers.next, numbers.cached);
    position.standing = is_behind ? SEQUENCE_BEHIND : SEQUENCE_MAY_BE_BEHIND;
    position.restart = text_of(&numbers, is_past_end(&numbers, numbers.earliest) ? numbers.next : numbers.earliest);
    return position;
}

char *sequence_last_given(const SequenceState *state, bool at_least)
{
    g_auto(SequenceNumbers) numbers;
    if (!read_numbers(state, &numbers))
        return NULL;
    mpz_sub(numbers.last, at_least ? numbers.earliest : numbers.next, numbers.step);
    return text_of(&numbers, numbers.last);
}

void sequence_position_clear(SequencePosition *position)
{
    g_free(position->next);
    g_free(position->last);
    g_free(position->restart);
}
