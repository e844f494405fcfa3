#include "service/setup/sampling/transform.h"

#include <inttypes.h>
#include <math.h>

enum { GUESSED_ROWS = 8, MAX_POWER = 8, MAX_SHIFT = 14 * SECONDS_PER_HOUR, SHIFT_STEP = 900 };

#define RESULT_TYPE(type_kind)                                                                                         \
    {                                                                                                                  \
        .kind = (type_kind), .length = UNBOUNDED, .precision = UNBOUNDED, .scale = UNBOUNDED, .digits = UNBOUNDED      \
    }

const DbType *transform_type(const Transform *transform, const DbType *source)
{
    static const DbType number = RESULT_TYPE(TYPE_DECIMAL);
    static const DbType narrow = RESULT_TYPE(TYPE_FLOAT32);
    static const DbType instant = RESULT_TYPE(TYPE_INSTANT);
    static const DbType date = RESULT_TYPE(TYPE_DATE);
    static const DbType text = RESULT_TYPE(TYPE_TEXT);
    switch (transform->kind) {
    case TRANSFORM_NONE:
    case TRANSFORM_NUMBER_FOR_NULL:
        return source;
    case TRANSFORM_POWER:
    case TRANSFORM_TO_EPOCH:
    case TRANSFORM_COMPACT_DATE:
        return &number;
    case TRANSFORM_FLOAT32:
        return &narrow;
    case TRANSFORM_FROM_EPOCH:
    case TRANSFORM_SHIFT:
        return &instant;
    case TRANSFORM_DATE:
        return &date;
    default:
        return &text;
    }
}

static bool parse_instant(const char *text, const DbType *type, GTimeZone *zone, Moment *moment)
{
    const MomentShape shape = moment_parse(text, strlen(text), moment);
    if (shape == MOMENT_INVALID || !moment_is_finite(*moment))
        return false;
    if (shape != MOMENT_ZONED)
        moment->seconds =
            type->kind == TYPE_INSTANT ? moment->seconds - type->utc_offset : zone_to_utc(zone, moment->seconds);
    return true;
}

static Value text_of(const GString *text)
{
    return value_text(text->str, text->len);
}

static Value apply_to_time(const Transform *transform, Moment moment, GTimeZone *zone, GString *out)
{
    if (transform->kind == TRANSFORM_SHIFT)
        return value_moment(VALUE_INSTANT, (Moment){moment.seconds + transform->amount, moment.picos});
    if (transform->kind == TRANSFORM_TO_EPOCH)
        return value_integer(moment.seconds * transform->amount +
                             moment.picos / (PICOS_PER_SECOND / transform->amount));
    moment_append_date(out, (Moment){.seconds = moment.seconds + zone_offset_at(zone, moment.seconds)});
    if (transform->kind == TRANSFORM_COMPACT_DATE)
        g_string_replace(out, "-", "", 0);
    return text_of(out);
}

static void append_masked(GString *out, const Transform *mask, const char *text)
{
    const glong length = g_utf8_strlen(text, -1);
    const char *at_sign = strchr(text, '@');
    const glong tail = mask->tail != TAIL_FROM_AT_SIGN ? mask->tail : at_sign ? g_utf8_strlen(at_sign, -1) : 0;
    g_string_append_len(out, text, g_utf8_offset_to_pointer(text, MIN(mask->head, length)) - text);
    for (glong i = 0; i < (mask->amount > 0 ? mask->amount : length - mask->head - tail); i++)
        g_string_append_c(out, mask->fill);
    g_string_append(out, g_utf8_offset_to_pointer(text, MAX(length - tail, 0)));
}

static char *on_one_line(const Transform *transform, const char *text)
{
    GString *line = g_string_new(NULL);
    for (; *text; text++) {
        if (!transform_removes(transform, (guchar)*text))
            g_string_append_c(line, *text);
        else if (transform->fill)
            g_string_append_c(line, transform->fill);
    }
    return g_string_free(line, false);
}

static char *apply_to_text(const Transform *transform, const char *text)
{
    switch (transform->kind) {
    case TRANSFORM_POWER:
        return g_strdup_printf("%se%d", text, transform->amount);
    case TRANSFORM_TRIM:
        return g_strstrip(g_strdup(text));
    case TRANSFORM_LOWER:
        return g_utf8_strdown(text, -1);
    case TRANSFORM_UPPER:
        return g_utf8_strup(text, -1);
    case TRANSFORM_ONE_LINE:
        return on_one_line(transform, text);
    case TRANSFORM_YES_NO:
        return g_strdup(strchr("1t", *text) ? "Y" : strchr("0f", *text) ? "N" : "");
    case TRANSFORM_HASH: {
        g_autofree char *hash = g_compute_checksum_for_string((GChecksumType)transform->amount, text, -1);
        return transform->upper ? g_ascii_strup(hash, -1) : g_steal_pointer(&hash);
    }
    case TRANSFORM_MASK: {
        GString *masked = g_string_new(NULL);
        append_masked(masked, transform, text);
        return g_string_free(masked, false);
    }
    default:
        return g_strdup(text);
    }
}

Value transform_apply(const Transform *transform, const DbType *type, GTimeZone *zone, const Value *value,
                      GString *scratch)
{
    if (transform->kind == TRANSFORM_NUMBER_FOR_NULL)
        return value->kind == VALUE_NULL ? value_integer(transform->amount) : *value;
    if (transform->kind == TRANSFORM_NONE)
        return *value;
    g_autofree char *text = value_to_text(value);
    if (!*text || !g_utf8_validate(text, -1, NULL))
        return value_null();
    g_string_truncate(scratch, 0);
    Moment moment;
    gint64 epoch = 0;
    switch (transform->kind) {
    case TRANSFORM_FROM_EPOCH:
        if (!g_ascii_string_to_signed(text, 10, 1, INT64_MAX / G_USEC_PER_SEC * transform->amount, &epoch, NULL))
            return value_null();
        return value_moment(VALUE_INSTANT, moment_from_micros(epoch * (G_USEC_PER_SEC / transform->amount)));
    case TRANSFORM_TO_EPOCH:
    case TRANSFORM_SHIFT:
    case TRANSFORM_DATE:
    case TRANSFORM_COMPACT_DATE:
        return parse_instant(text, type, zone, &moment) ? apply_to_time(transform, moment, zone, scratch)
                                                        : value_null();
    default: {
        g_autofree char *result = apply_to_text(transform, text);
        return text_of(g_string_assign(scratch, result));
    }
    }
}

static void add_once(GArray *candidates, Transform transform)
{
    for (guint i = 0; i < candidates->len; i++) {
        const Transform *known = &g_array_index(candidates, Transform, i);
        if (known->kind == transform.kind && known->amount == transform.amount && known->head == transform.head &&
            known->tail == transform.tail && known->fill == transform.fill && known->upper == transform.upper)
            return;
    }
    g_array_append_val(candidates, transform);
}

static void guess_mask(GArray *candidates, const char *source, const char *target)
{
    const char *first = strchr(target, '*') ? strchr(target, '*') : strpbrk(target, "#xX");
    if (!first || strncmp(source, target, (size_t)(first - target)) != 0)
        return;
    const char *rest = first + strspn(first, (char[]){*first, '\0'});
    if (!g_str_has_suffix(source, rest) || (first == target && !*rest))
        return;
    Transform mask = {.kind = TRANSFORM_MASK,
                      .amount = (int32_t)(rest - first),
                      .head = (int32_t)g_utf8_strlen(target, first - target),
                      .tail = *rest == '@' ? TAIL_FROM_AT_SIGN : (int32_t)g_utf8_strlen(rest, -1),
                      .fill = *first};
    add_once(candidates, mask);
    mask.amount = 0;
    add_once(candidates, mask);
}

static void guess_hash(GArray *candidates, const char *target)
{
    static const GChecksumType types[] = {G_CHECKSUM_MD5, G_CHECKSUM_SHA1, G_CHECKSUM_SHA256, G_CHECKSUM_SHA512};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if ((gssize)strlen(target) == 2 * g_checksum_type_get_length(types[i]))
            add_once(candidates, (Transform){.kind = TRANSFORM_HASH,
                                             .amount = (int32_t)types[i],
                                             .upper = strpbrk(target, "ABCDEF") != NULL});
}

/* Loads through text files take out what would end a line or a field. */
static void guess_one_line(GArray *candidates, const char *source)
{
    enum { BREAKS = 1 << '\n' | 1 << '\r', TAB = 1 << '\t', HIVE_FIELD_END = 1 << 1 };
    static const int32_t sets[] = {BREAKS, BREAKS | HIVE_FIELD_END, BREAKS | TAB, BREAKS | TAB | HIVE_FIELD_END};
    for (size_t i = 0; i < G_N_ELEMENTS(sets) && strpbrk(source, "\n\r\t\1"); i++) {
        add_once(candidates, (Transform){.kind = TRANSFORM_ONE_LINE, .amount = sets[i]});
        add_once(candidates, (Transform){.kind = TRANSFORM_ONE_LINE, .amount = sets[i], .fill = ' '});
    }
}

static double real_of(const char *text)
{
    char *end = NULL;
    const double real = g_ascii_strtod(text, &end);
    return *end || !isfinite(real) ? 0 : real;
}

static void guess_power(GArray *candidates, const char *source, const char *target)
{
    const double power = real_of(source) != 0 ? log10(real_of(target) / real_of(source)) : NAN;
    if (fabs(power - round(power)) < 0.01 && fabs(power) > 0.5 && fabs(power) < MAX_POWER + 0.5)
        add_once(candidates, (Transform){.kind = TRANSFORM_POWER, .amount = (int32_t)round(power)});
}

static int32_t epoch_unit(const char *text)
{
    const double epoch = real_of(text);
    for (int32_t unit = 1; unit <= G_USEC_PER_SEC; unit *= 1000)
        if (epoch > 1e8 * unit && epoch < 1e10 * unit)
            return unit;
    return 0;
}

static void guess_for_times(GArray *candidates, const TableSample *sample, const DbType *const types[SIDES],
                            char *const texts[SIDES])
{
    Moment moments[SIDES];
    bool is_time[SIDES];
    for (Side side = SOURCE; side < SIDES; side++)
        is_time[side] = !type_is_number(types[side]) &&
                        parse_instant(texts[side], types[side], sample->sides[side]->zone, &moments[side]);
    if (is_time[TARGET] && epoch_unit(texts[SOURCE]) != 0)
        add_once(candidates, (Transform){.kind = TRANSFORM_FROM_EPOCH, .amount = epoch_unit(texts[SOURCE])});
    if (!is_time[SOURCE])
        return;
    if (epoch_unit(texts[TARGET]) != 0)
        add_once(candidates, (Transform){.kind = TRANSFORM_TO_EPOCH, .amount = epoch_unit(texts[TARGET])});
    if (strlen(texts[TARGET]) == strlen("20261224"))
        add_once(candidates, (Transform){.kind = TRANSFORM_COMPACT_DATE});
    if (!is_time[TARGET])
        return;
    add_once(candidates, (Transform){.kind = TRANSFORM_DATE});
    const int64_t shift = moments[TARGET].seconds - moments[SOURCE].seconds;
    if (shift != 0 && shift % SHIFT_STEP == 0 && ABS(shift) <= MAX_SHIFT)
        add_once(candidates, (Transform){.kind = TRANSFORM_SHIFT, .amount = (int32_t)shift});
}

static void guess_by_types(GArray *candidates, const DbType *source, const DbType *target)
{
    const bool to_text = target->kind == TYPE_TEXT || target->kind == TYPE_ANY;
    add_once(candidates, (Transform){.kind = TRANSFORM_NONE});
    if (to_text && (source->kind == TYPE_TEXT || source->kind == TYPE_ANY))
        for (TransformKind kind = TRANSFORM_TRIM; kind <= TRANSFORM_UPPER; kind++)
            add_once(candidates, (Transform){.kind = kind});
    if (to_text && (source->kind == TYPE_BOOLEAN || source->kind == TYPE_INTEGER))
        add_once(candidates, (Transform){.kind = TRANSFORM_YES_NO});
    if (type_is_number(source) && source->kind != TYPE_BOOLEAN && type_is_number(target))
        for (int32_t number = 0; number >= -1; number--)
            add_once(candidates, (Transform){.kind = TRANSFORM_NUMBER_FOR_NULL, .amount = number});
    if (type_is_number(source) && source->kind != TYPE_FLOAT32 && target->kind == TYPE_FLOAT32)
        add_once(candidates, (Transform){.kind = TRANSFORM_FLOAT32});
}

GArray *transform_candidates(const TableSample *sample, guint source, guint target)
{
    GArray *candidates = g_array_new(false, false, sizeof(Transform));
    const DbType *const types[SIDES] = {&sample_column(sample, SOURCE, source)->type,
                                        &sample_column(sample, TARGET, target)->type};
    guess_by_types(candidates, types[SOURCE], types[TARGET]);
    for (guint i = 0, guessed = 0; i < sample->pairs->len && guessed < GUESSED_ROWS; i++) {
        const SampledPair *pair = sampled_pair(sample->pairs, i);
        g_autofree char *from = value_to_text(&pair->rows[SOURCE]->cells[source]);
        g_autofree char *to = value_to_text(&pair->rows[TARGET]->cells[target]);
        if (!*from || !*to || g_str_equal(from, to) || !g_utf8_validate(from, -1, NULL) ||
            !g_utf8_validate(to, -1, NULL) || (type_is_number(types[SOURCE]) && real_of(from) == 0))
            continue;
        guessed++;
        guess_power(candidates, from, to);
        guess_mask(candidates, from, to);
        guess_hash(candidates, to);
        guess_one_line(candidates, from);
        guess_for_times(candidates, sample, types, (char *const[SIDES]){from, to});
    }
    return candidates;
}

char *transform_describe(const Transform *transform)
{
    static const char *const words[] = {[TRANSFORM_NONE] = "",
                                        [TRANSFORM_POWER] = "times ",
                                        [TRANSFORM_FLOAT32] = "kept as a 32-bit float",
                                        [TRANSFORM_FROM_EPOCH] = "turned from an epoch into a time",
                                        [TRANSFORM_TO_EPOCH] = "turned into an epoch",
                                        [TRANSFORM_SHIFT] = "moved in time",
                                        [TRANSFORM_DATE] = "cut to its date",
                                        [TRANSFORM_COMPACT_DATE] = "written as yyyymmdd",
                                        [TRANSFORM_TRIM] = "trimmed",
                                        [TRANSFORM_LOWER] = "put in lower case",
                                        [TRANSFORM_UPPER] = "put in upper case",
                                        [TRANSFORM_MASK] = "masked",
                                        [TRANSFORM_HASH] = "hashed",
                                        [TRANSFORM_NUMBER_FOR_NULL] = "a number in place of NULL",
                                        [TRANSFORM_ONE_LINE] = "put on one line",
                                        [TRANSFORM_YES_NO] = "spelled as yes or no"};
    GString *text = g_string_new(words[transform->kind]);
    if (transform->kind == TRANSFORM_POWER)
        value_append_decimal(text, false, "1", 1, transform->amount);
    if (transform->rounds)
        g_string_append_printf(text, "%s%s to %" PRId32 " places", text->len > 0 ? " and " : "",
                               transform->rounding == ROUNDING_ROUND ? "rounded" : "cut", transform->places);
    return g_string_free(text, false);
}
