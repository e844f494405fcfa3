/*
 * The one rule is that a text may equal the server's only if the canonical values are equal. A spelling that differs
 * from the server's leaves a bucket uncleared, which is slow but safe.
 *
 * This runs for every value, so the common numbers and times are written without printf().
 */
#include "checks/plan/client_text_form.h"

#include "checks/plan/sql_text_form.h"
#include "checks/values/geometry.h"

#include <math.h>

enum { MAX_DIGITS = 20, LAST_YEAR = 9999 };

typedef struct {
    FieldFormat format;
    Codec *codec;
    const DbType *server_type;
    int64_t last_day; /* dates come in runs */
    char last_date[sizeof "2026-12-24" - 1];
} TextField;

struct ClientText {
    const ChecksumSql *server;
    TextField *fields;
    GString *value;
    GString *scratch;
};

const char *client_text_obstacle(const Plan *plan, Side server)
{
    const ChecksumSql *checksums = plan_relation(plan, server, 0)->dialect->checksums;
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++) {
        const Comparison *comparison = &plan_column(plan, i)->comparison;
        const bool is_native = text_form_field_format(plan, server, i).form == TEXT_FORM_NATIVE;
        const bool is_opaque = comparison->kind != COMPARE_JSON && comparison->kind != COMPARE_NUMBER;
        if (is_native && is_opaque && !checksums->reads_native_form)
            return plan_column(plan, i)->name;
        /* In two zones, the same text of a member may be two instants. */
        if (comparison->kind == COMPARE_NESTED && !comparison->options.same_zone)
            return plan_column(plan, i)->name;
    }
    return NULL;
}

ClientText *client_text_new(const Plan *plan, Side server, const GPtrArray *codecs)
{
    ClientText *text = g_new(ClientText, 1);
    *text = (ClientText){.server = plan_relation(plan, server, 0)->dialect->checksums,
                         .fields = g_new(TextField, plan->role_end[ROLE_MEASURED]),
                         .value = g_string_new(NULL),
                         .scratch = g_string_new(NULL)};
    for (size_t i = 0; i < plan->role_end[ROLE_MEASURED]; i++)
        text->fields[i] = (TextField){.format = text_form_field_format(plan, server, i),
                                      .codec = codecs->pdata[i],
                                      .server_type = plan_column(plan, i)->comparison.types[server],
                                      .last_day = INT64_MIN};
    return text;
}

void client_text_free(ClientText *text)
{
    if (text == NULL)
        return;
    bytes_free(text->value);
    bytes_free(text->scratch);
    g_free(text->fields);
    g_free(text);
}

static char *put_two_digits(char *at, uint64_t number)
{
    at[0] = (char)('0' + number / 10);
    at[1] = (char)('0' + number % 10);
    return at + 2;
}

/* With zeros in front, up to `width` digits. */
static char *put_digits(char *at, uint64_t number, size_t width)
{
    size_t length = 1;
    for (uint64_t power = 10; length < MAX_DIGITS && number >= power; power *= 10)
        length++;
    char *const end = at + MAX(length, width);
    char *digit = end;
    for (; digit - at >= 2; digit -= 2, number /= 100)
        put_two_digits(digit - 2, number % 100);
    if (digit > at)
        *at = (char)('0' + number);
    return end;
}

static void append_short_number(GString *out, const Number *number)
{
    const size_t places = (size_t)-number->exponent;
    char *at = bytes_reserve(out, sizeof "-0." + MAX_DIGITS + places);
    if (number->units < 0)
        *at++ = '-';
    at = put_digits(at, number->units < 0 ? -(uint64_t)number->units : (uint64_t)number->units, places + 1);
    if (places > 0) {
        memmove(at - places + 1, at - places, places);
        *(at++ - places) = '.';
    }
    bytes_commit(out, at);
}

static void pad_fraction(GString *out, int32_t places, int32_t wanted)
{
    if (places == 0 && wanted > 0)
        g_string_append_c(out, '.');
    for (; places < wanted; places++)
        g_string_append_c(out, '0');
}

/*
 * Each engine has its own way with some floats. Those digits need not be the shortest, so they stand for the value
 * only if this side's is a float of the same width.
 */
static bool append_as_float(const ClientText *text, const TextField *field, const Number *number, GString *out)
{
    const TypeKind width = field->server_type->kind;
    if (!type_is_float(field->server_type) || field->codec->type->kind != width)
        return false;
    const bool single = width == TYPE_FLOAT32;
    const double nearest = number_to_real(number);
    if (!single && field->format.form == TEXT_FORM_NUMBER && fabs(nearest) >= 1e-6 && fabs(nearest) < 1e15)
        return false; /* plain in every engine */
    const double real = single ? (float)nearest : nearest;
    const Number read_back = number_from_real(real, single, text->scratch);
    if (number_compare(&read_back, number) != 0)
        return false;
    text->server->append_float(out, real, single, field->format.form);
    return true;
}

static void append_number(const ClientText *text, const TextField *field, const Number *number, GString *out)
{
    if (append_as_float(text, field, number, out))
        return;
    if (number->form == NUMBER_SHORT)
        append_short_number(out, number);
    else if (number->form == NUMBER_LONG)
        value_append_decimal(out, number->units < 0, number->digits, number->length, number->exponent);
    else
        number_append(out, number);
    if (field->format.form == TEXT_FORM_FIXED && number_is_finite(number))
        pad_fraction(out, number_places(number), field->server_type->scale);
}

static void append_clock(GString *out, uint64_t seconds, uint64_t picos)
{
    char *at = put_two_digits(bytes_reserve(out, sizeof "10:00:00." + MOMENT_PLACES), seconds / SECONDS_PER_HOUR);
    *at++ = ':';
    at = put_two_digits(at, seconds / 60 % 60);
    *at++ = ':';
    at = put_two_digits(at, seconds % 60);
    if (picos > 0) {
        *at++ = '.';
        at = put_digits(at, picos, MOMENT_PLACES);
        while (at[-1] == '0')
            at--;
    }
    bytes_commit(out, at);
}

/* Outside the years 1 to 9999, engines neither spell nor count years alike. */
static bool remember_date(const ClientText *text, TextField *field, int64_t day)
{
    if (day < moment_days_from_civil(1, 1, 1) || day > moment_days_from_civil(LAST_YEAR, 12, 31))
        return false;
    moment_append_date(g_string_truncate(text->scratch, 0), (Moment){.seconds = day * SECONDS_PER_DAY});
    memcpy(field->last_date, text->scratch->str, sizeof field->last_date);
    field->last_day = day;
    return true;
}

static bool append_moment(const ClientText *text, TextField *field, Moment moment, GString *out)
{
    if (!moment_is_finite(moment)) {
        moment_append_date(out, moment);
        return true;
    }
    const int64_t clock = (moment.seconds % SECONDS_PER_DAY + SECONDS_PER_DAY) % SECONDS_PER_DAY;
    const int64_t day = (moment.seconds - clock) / SECONDS_PER_DAY;
    if (day != field->last_day && !remember_date(text, field, day))
        return false;
    bytes_add(out, field->last_date, sizeof field->last_date);
    if (field->format.form == TEXT_FORM_DATE && clock == 0 && moment.picos == 0)
        return true;
    bytes_add(out, " ", 1);
    append_clock(out, (uint64_t)clock, (uint64_t)moment.picos);
    return true;
}

static bool append_typed(const ClientText *text, TextField *field, const CanonicalValue *canonical, GString *out)
{
    switch (canonical->kind) {
    case CANONICAL_NUMBER:
        append_number(text, field, &canonical->number, out);
        return true;
    case CANONICAL_MOMENT:
        return append_moment(text, field, canonical->moment, out);
    case CANONICAL_TIME:
        moment_append_time(out, canonical->moment);
        return true;
    case CANONICAL_UUID:
        value_append_uuid(out, canonical->data);
        return true;
    case CANONICAL_TEXT:
        if (field->format.form != TEXT_FORM_HEX)
            return false;
        value_append_hex(out, canonical->data, canonical->length);
        return true;
    default:
        return false;
    }
}

static void append_with_length(GString *out, const char *data, size_t length)
{
    char *at = put_digits(bytes_reserve(out, MAX_DIGITS + 1), length, 1);
    *at = ':';
    bytes_commit(out, at + 1);
    bytes_add(out, data, length);
}

/* A server need not write JSON, or a type with a notation, in its canonical form, so it is taken as it arrived. */
static bool append_as_read(const TextField *field, const Value *value, GString *out)
{
    const Value decoded = codec_decode(field->codec, value);
    if (decoded.kind != VALUE_TEXT && decoded.kind != VALUE_BYTES)
        return false;
    append_with_length(out, decoded.data, decoded.length);
    return true;
}

/* Text that was copied from a geometry is most often that geometry's own text, or else, from MySQL's bytes, WKT. */
static bool append_geometry(const TextField *field, const Value *value, const CanonicalValue *canonical, GString *out)
{
    if (field->codec->type->notation != NOTATION_GEOMETRY)
        return append_as_read(field, value, out);
    g_autofree char *wkt = geometry_reader.show_canonical(canonical);
    if (wkt == NULL)
        return false;
    append_with_length(out, wkt, strlen(wkt));
    return true;
}

static bool append_field(const ClientText *text, TextField *field, const Value *value, const CanonicalValue *canonical,
                         GString *out)
{
    const CompareKind kind = field->codec->comparison.kind;
    if (canonical->kind == CANONICAL_NULL) {
        bytes_add(out, field->format.null_text, strlen(field->format.null_text));
        return true;
    }
    if (field->codec->comparison.reader == &geometry_reader)
        return append_geometry(field, value, canonical, out);
    if (kind == COMPARE_TEXT || (kind == COMPARE_NOTATION && field->format.form != TEXT_FORM_NATIVE)) {
        append_with_length(out, canonical->data, canonical->length);
        return true;
    }
    if (kind >= COMPARE_NOTATION)
        return append_as_read(field, value, out);
    if (!field->format.has_length)
        return append_typed(text, field, canonical, out);
    if (!append_typed(text, field, canonical, g_string_truncate(text->value, 0)))
        return false;
    append_with_length(out, text->value->str, text->value->len);
    return true;
}

bool client_text_append(ClientText *text, const Value *row, const CanonicalValue *canonicals, size_t first, size_t end,
                        GString *out)
{
    for (size_t i = first; i < end; i++) {
        if (i > 0)
            bytes_add(out, "|", 1);
        if (!append_field(text, &text->fields[i], &row[i], &canonicals[i], out))
            return false;
    }
    return true;
}
