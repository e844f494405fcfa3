#include "checks/values/interval_text.h"

#include "checks/values/number.h"

#include <inttypes.h>

/* With no more digits than this in a number, and each unit at most once, no sum overflows. */
enum { MAX_DIGITS = 14, MONTHS_PER_YEAR = 12 };

typedef enum { PART_MONTHS, PART_DAYS, PART_PICOS, PARTS } IntervalPart;
typedef enum { YEARS, MONTHS, WEEKS, DAYS, HOURS, MINUTES, SECONDS, UNITS } IntervalUnit;

static const struct {
    const char *words[2]; /* each may take an s */
    char letter;
    IntervalPart part;
    int64_t size;
} units[UNITS] = {
    [YEARS] = {{"year", "year"}, 'Y', PART_MONTHS, MONTHS_PER_YEAR},
    [MONTHS] = {{"month", "mon"}, 'M', PART_MONTHS, 1},
    [WEEKS] = {{"week", "week"}, 'W', PART_DAYS, 7},
    [DAYS] = {{"day", "day"}, 'D', PART_DAYS, 1},
    [HOURS] = {{"hour", "hour"}, 'H', PART_PICOS, 3600 * PICOS_PER_SECOND},
    [MINUTES] = {{"minute", "min"}, 'M', PART_PICOS, 60 * PICOS_PER_SECOND},
    [SECONDS] = {{"second", "sec"}, 'S', PART_PICOS, PICOS_PER_SECOND},
};

typedef struct {
    const char *at;
    const char *end;
    Int128 parts[PARTS];
    IntervalUnit next_unit; /* units come from the largest down */
} IntervalParser;

typedef struct {
    bool has_sign;
    int sign;
    int64_t whole;
    int64_t picos;
} IntervalAmount;

static bool take(IntervalParser *parser, const char *word)
{
    const size_t length = strlen(word);
    if ((size_t)(parser->end - parser->at) < length || memcmp(parser->at, word, length) != 0)
        return false;
    parser->at += length;
    return true;
}

static bool is_done(const IntervalParser *parser)
{
    return parser->at == parser->end;
}

/* Returns how many digits it took. */
static int take_digits(IntervalParser *parser, int most, int64_t *number)
{
    int count = 0;
    for (*number = 0; count < most && !is_done(parser) && g_ascii_isdigit(*parser->at); count++)
        *number = *number * 10 + (*parser->at++ - '0');
    return count;
}

static bool take_fraction(IntervalParser *parser, int64_t *picos)
{
    *picos = 0;
    if (!take(parser, "."))
        return true;
    const int places = take_digits(parser, MOMENT_PLACES, picos);
    for (int place = places; place < MOMENT_PLACES; place++)
        *picos *= 10;
    return places > 0;
}

static bool take_amount(IntervalParser *parser, IntervalAmount *amount)
{
    const bool negative = take(parser, "-");
    *amount = (IntervalAmount){.has_sign = negative || take(parser, "+"), .sign = negative ? -1 : 1};
    if (take_digits(parser, MAX_DIGITS, &amount->whole) == 0)
        return false;
    return take_fraction(parser, &amount->picos);
}

static bool add(IntervalParser *parser, IntervalUnit unit, const IntervalAmount *amount)
{
    if (unit < parser->next_unit || unit == UNITS || (amount->picos != 0 && unit != SECONDS))
        return false;
    parser->parts[units[unit].part] += amount->sign * ((Int128)amount->whole * units[unit].size + amount->picos);
    parser->next_unit = unit + 1;
    return true;
}

/* What follows the hours and their colon in 4:05:06.5. */
static bool take_clock(IntervalParser *parser, const IntervalAmount *hours)
{
    IntervalAmount minutes = {.sign = hours->sign};
    IntervalAmount seconds = {.sign = hours->sign};
    if (take_digits(parser, 2, &minutes.whole) != 2 || minutes.whole >= 60)
        return false;
    if (take(parser, ":")) {
        if (take_digits(parser, 2, &seconds.whole) != 2 || seconds.whole >= 60)
            return false;
        if (!take_fraction(parser, &seconds.picos))
            return false;
    }
    if (!add(parser, HOURS, hours))
        return false;
    add(parser, MINUTES, &minutes);
    return add(parser, SECONDS, &seconds);
}

static void negate(IntervalParser *parser)
{
    for (IntervalPart part = 0; part < PARTS; part++)
        parser->parts[part] = -parser->parts[part];
}

static IntervalUnit take_letter(IntervalParser *parser, IntervalUnit first, IntervalUnit end)
{
    for (IntervalUnit unit = first; unit < end; unit++)
        if (take(parser, (const char[]){units[unit].letter, '\0'}))
            return unit;
    return UNITS;
}

static bool parse_iso_8601(IntervalParser *parser)
{
    const bool negative = take(parser, "-");
    if (!take(parser, "P"))
        return false;
    bool in_time = false;
    do {
        in_time = in_time || take(parser, "T");
        IntervalAmount amount;
        if (!take_amount(parser, &amount))
            return false;
        const IntervalUnit unit = in_time ? take_letter(parser, HOURS, UNITS) : take_letter(parser, YEARS, HOURS);
        if (!add(parser, unit, &amount))
            return false;
    } while (!is_done(parser));
    if (negative)
        negate(parser);
    return true;
}

static IntervalUnit take_word(IntervalParser *parser)
{
    if (!take(parser, " "))
        return UNITS;
    for (IntervalUnit unit = 0; unit < UNITS; unit++) {
        if (take(parser, units[unit].words[0]) || take(parser, units[unit].words[1])) {
            take(parser, "s");
            return unit;
        }
    }
    return UNITS;
}

/* The styles postgres and postgres_verbose. */
static bool parse_words(IntervalParser *parser)
{
    take(parser, "@ ");
    do {
        IntervalAmount amount;
        if (!take_amount(parser, &amount))
            return false;
        if (!(take(parser, ":") ? take_clock(parser, &amount) : add(parser, take_word(parser), &amount)))
            return false;
        if (take(parser, " ago")) {
            negate(parser);
            break;
        }
    } while (take(parser, " "));
    return is_done(parser);
}

/* YEARS-MONTHS, DAYS CLOCK, or both. A field without a sign has that of the one before. */
static bool parse_sql_standard(IntervalParser *parser)
{
    int sign = 1;
    do {
        IntervalAmount amount;
        if (!take_amount(parser, &amount))
            return false;
        sign = amount.sign = amount.has_sign ? amount.sign : sign;
        if (take(parser, ":"))
            return take_clock(parser, &amount) && is_done(parser);
        const IntervalUnit unit = take(parser, "-") ? YEARS : DAYS;
        if (!add(parser, unit, &amount))
            return false;
        if (unit == YEARS) {
            if (take_digits(parser, 2, &amount.whole) == 0 || amount.whole >= MONTHS_PER_YEAR)
                return false;
            add(parser, MONTHS, &amount);
        }
    } while (take(parser, " "));
    return is_done(parser) && parser->next_unit == MONTHS + 1;
}

/* Zero is the only number that needs no unit. */
static bool parse_zero(IntervalParser *parser)
{
    take(parser, "@ ");
    return take(parser, "0") && is_done(parser);
}

bool interval_parse(const char *text, size_t length, Interval *interval)
{
    static bool (*const styles[])(IntervalParser *) = {parse_words, parse_iso_8601, parse_sql_standard, parse_zero};
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        IntervalParser parser = {.at = text, .end = text + length};
        if (!styles[i](&parser))
            continue;
        const Int128 picos = parser.parts[PART_PICOS];
        const int64_t fraction = (int64_t)((picos % PICOS_PER_SECOND + PICOS_PER_SECOND) % PICOS_PER_SECOND);
        *interval =
            (Interval){.months = (int64_t)parser.parts[PART_MONTHS],
                       .days = (int64_t)parser.parts[PART_DAYS],
                       .time = {.seconds = (int64_t)((picos - fraction) / PICOS_PER_SECOND), .picos = fraction}};
        return true;
    }
    return false;
}

/* A positive field has a sign only after a negative one. `previous` is 0 before the first. */
static void append_separator(GString *out, int64_t previous, bool positive)
{
    if (previous != 0)
        g_string_append(out, previous < 0 && positive ? " +" : " ");
}

void interval_append(GString *out, const Interval *interval)
{
    const int64_t amounts[] = {interval->months / MONTHS_PER_YEAR, interval->months % MONTHS_PER_YEAR, interval->days};
    static const char *const words[] = {"year", "mon", "day"};
    int64_t previous = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++) {
        if (amounts[i] == 0)
            continue;
        append_separator(out, previous, amounts[i] > 0);
        g_string_append_printf(out, "%" PRId64 " %s%s", amounts[i], words[i], amounts[i] != 1 ? "s" : "");
        previous = amounts[i];
    }
    if (previous != 0 && interval->time.seconds == 0 && interval->time.picos == 0)
        return;
    append_separator(out, previous, interval->time.seconds >= 0);
    moment_append_time(out, interval->time);
}
