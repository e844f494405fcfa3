/*
 * One walk over the text serves both directions: it writes each bound anew, either in its canonical spelling or as the
 * codec's own column takes it.
 */
#include "checks/values/range.h"

#include "checks/db/postgresql/nested_syntax.h"
#include "checks/db/postgresql/values.h"
#include "checks/values/capacity.h"
#include "checks/values/show.h"

enum { LOWER, UPPER, ENDS };
typedef enum { AS_CANONICAL, AS_LITERAL } BoundForm;

typedef struct {
    const char *at;
    const char *end;
    BoundForm form;
    GString *out;

    /* In the literal of a multirange: the last range's upper bound as canonical bytes, none at first. Else NULL. */
    GString *last_upper;
    bool last_included;
} RangeWalk;

typedef struct {
    GString *text; /* NULL if there is no bound, which is not the same as a bound of infinity */
    bool included;
} RangeBound;

typedef struct {
    RangeBound bounds[ENDS];
} Range;

static void range_clear(Range *range)
{
    bytes_free(range->bounds[LOWER].text);
    bytes_free(range->bounds[UPPER].text);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Range, range_clear)

static const DbColumn *member_of(const DbType *type)
{
    return type->members->pdata[0];
}

static bool is_multirange(const DbType *type)
{
    return strcmp(member_of(type)->name, "range") == 0;
}

bool range_depends_on_zone(const DbType *type)
{
    if (type->notation == NOTATION_RANGE)
        return range_depends_on_zone(&member_of(type)->type);
    return type->kind == TYPE_TIMESTAMP || type->kind == TYPE_INSTANT;
}

static bool suits(const DbType *own, const DbType *other)
{
    return notation_suits_like_or_text(own, other) &&
           (other->notation != NOTATION_RANGE || is_multirange(own) == is_multirange(other));
}

static bool take(RangeWalk *walk, const char *word)
{
    const size_t length = strlen(word);
    if ((size_t)(walk->end - walk->at) < length || g_ascii_strncasecmp(walk->at, word, length) != 0)
        return false;
    walk->at += length;
    return true;
}

static void skip_spaces(RangeWalk *walk)
{
    while (walk->at < walk->end && *walk->at == ' ')
        walk->at++;
}

/* Up to the next comma or closing bracket that is not quoted. */
static GString *take_bound(RangeWalk *walk)
{
    GString *text = NULL;
    bool quoted = false;
    while (walk->at < walk->end && (quoted || (*walk->at != ',' && *walk->at != ')' && *walk->at != ']'))) {
        text = text != NULL ? text : g_string_new(NULL);
        const char next = *walk->at++;
        const bool escapes = walk->at < walk->end && (next == '\\' || (quoted && next == '"' && *walk->at == '"'));
        if (escapes)
            g_string_append_c(text, *walk->at++);
        else if (next == '"')
            quoted = !quoted;
        else
            g_string_append_c(text, next);
    }
    return text;
}

static bool take_range(RangeWalk *walk, Range *range)
{
    RangeBound *bounds = range->bounds;
    bounds[LOWER].included = take(walk, "[");
    if (!bounds[LOWER].included && !take(walk, "("))
        return false;
    bounds[LOWER].text = take_bound(walk);
    if (!take(walk, ","))
        return false;
    bounds[UPPER].text = take_bound(walk);
    bounds[UPPER].included = take(walk, "]");
    if (!bounds[UPPER].included && !take(walk, ")"))
        return false;
    for (int end = LOWER; end < ENDS; end++)
        bounds[end].included = bounds[end].included && bounds[end].text != NULL;
    return true;
}

static void append_bound(GString *out, const GString *text)
{
    if (text == NULL)
        return;
    const bool quoted = text->len == 0 || strcspn(text->str, "\"\\()[], \t\n\r\v\f") < text->len;
    g_string_append(out, quoted ? "\"" : "");
    for (size_t i = 0; i < text->len; i++) {
        if (text->str[i] == '"' || text->str[i] == '\\')
            g_string_append_c(out, text->str[i]);
        g_string_append_c(out, text->str[i]);
    }
    g_string_append(out, quoted ? "\"" : "");
}

/* Bounds of any other type are compared by their text. */
static bool reads_bounds(const Codec *member)
{
    return member->comparison.kind >= COMPARE_NUMBER && member->comparison.kind <= COMPARE_UUID;
}

static bool read_bound(Codec *member, const GString *text, CanonicalValue *canonical)
{
    const size_t spaces = strspn(text->str, " ");
    const Value written = value_text(text->str + spaces, text->len - spaces);
    return codec_read(member, &written, canonical, NULL) && canonical->kind != CANONICAL_NULL &&
           canonical->kind != CANONICAL_TEXT;
}

/* To the next integer or date. False if it is neither. */
static bool advance(CanonicalValue *bound)
{
    if (bound->kind == CANONICAL_NUMBER) {
        if (bound->number.form != NUMBER_SHORT || bound->number.exponent != 0 || bound->number.units == INT64_MAX)
            return false;
        bound->number.units++;
        return true;
    }
    if (bound->kind != CANONICAL_MOMENT || !moment_is_finite(bound->moment) ||
        bound->moment.seconds % SECONDS_PER_DAY != 0 || bound->moment.picos != 0)
        return false;
    bound->moment.seconds += SECONDS_PER_DAY;
    return true;
}

/* [1,5] and (0,6) become [1,6), as they do when the server reads them. */
static void make_half_open(Codec *member, Range *range)
{
    for (int end = LOWER; end < ENDS; end++) {
        RangeBound *bound = &range->bounds[end];
        CanonicalValue value;
        if (bound->text == NULL || bound->included == (end == LOWER) || !read_bound(member, bound->text, &value))
            continue;
        if (!advance(&value))
            continue;
        g_autofree char *shown = show_canonical(&member->comparison, &value);
        g_string_assign(bound->text, shown);
        bound->included = !bound->included;
    }
}

/* Leaves the bound's text in the wanted form, and appends its canonical bytes to `values`. */
static bool respell(Codec *member, BoundForm form, GString *text, GString *values)
{
    CanonicalValue canonical;
    if (!read_bound(member, text, &canonical))
        return false;
    canonical_write(values, &canonical);
    if (form == AS_CANONICAL) {
        g_autofree char *shown = show_canonical(&member->comparison, &canonical);
        g_string_assign(text, shown);
        return true;
    }
    Value value;
    if (!codec_value(member, &canonical, &value) || !capacity_holds(member->type, &canonical, &value))
        return false;
    g_autoptr(GString) literal = postgresql_input_text(member->type, &value);
    g_string_assign(text, literal->str);
    return true;
}

/* A missing bound is NULL. */
static void take_ends(const Range *range, const GString *values, CanonicalValue ends[ENDS])
{
    const char *at = values->str;
    for (int end = LOWER; end < ENDS; end++)
        ends[end] = range->bounds[end].text != NULL ? canonical_take(&at) : (CanonicalValue){.kind = CANONICAL_NULL};
}

/* The server would refuse bounds that are out of order, and would turn others into `empty` or into [a,b). */
static bool is_stored_as_written(const DbType *type, const Range *range, const GString *values)
{
    if (type->notation != NOTATION_RANGE)
        return true;
    const RangeBound *bounds = range->bounds;
    CanonicalValue ends[ENDS];
    take_ends(range, values, ends);
    for (int end = LOWER; end < ENDS; end++) {
        if (bounds[end].text == NULL)
            continue;
        const bool is_infinite = ends[end].kind == CANONICAL_MOMENT && !moment_is_finite(ends[end].moment);
        if (postgresql_is_discrete_range(type) && !is_infinite && bounds[end].included != (end == LOWER))
            return false;
    }
    if (ends[LOWER].kind != ends[UPPER].kind || ends[LOWER].kind == CANONICAL_NULL)
        return true;
    const int order = canonical_compare(&ends[LOWER], &ends[UPPER]);
    return order < 0 || (order == 0 && bounds[LOWER].included && bounds[UPPER].included);
}

/* The server would sort a multirange's ranges, and join those that touch. */
static bool follows_after_a_gap(RangeWalk *walk, const Range *range, const GString *values)
{
    CanonicalValue ends[ENDS];
    take_ends(range, values, ends);
    bool follows = walk->last_upper->len == 0;
    if (!follows) {
        const char *at = walk->last_upper->str;
        const CanonicalValue last = canonical_take(&at);
        const int order = last.kind == ends[LOWER].kind ? canonical_compare(&last, &ends[LOWER]) : -1;
        follows = last.kind != CANONICAL_NULL && ends[LOWER].kind != CANONICAL_NULL &&
                  (order < 0 || (order == 0 && !walk->last_included && !range->bounds[LOWER].included));
    }
    canonical_write(g_string_truncate(walk->last_upper, 0), &ends[UPPER]);
    walk->last_included = range->bounds[UPPER].included;
    return follows;
}

static bool walk_range(RangeWalk *walk, const Codec *codec)
{
    if (take(walk, "empty")) {
        g_string_append(walk->out, "empty");
        return walk->last_upper == NULL;
    }
    g_auto(Range) range = {0};
    if (!take_range(walk, &range))
        return false;
    const RangeBound *bounds = range.bounds;
    Codec *member = codec->members->pdata[0];
    if (codec->type->notation != NOTATION_RANGE && postgresql_is_discrete_range(codec->nested))
        make_half_open(member, &range);
    if (reads_bounds(member)) {
        g_autoptr(GString) values = g_string_new(NULL);
        for (int end = LOWER; end < ENDS; end++)
            if (bounds[end].text != NULL && !respell(member, walk->form, bounds[end].text, values))
                return false;
        if (walk->form == AS_LITERAL && !is_stored_as_written(codec->type, &range, values))
            return false;
        if (walk->last_upper != NULL && !follows_after_a_gap(walk, &range, values))
            return false;
    }
    append_bound(g_string_append_c(walk->out, bounds[LOWER].included ? '[' : '('), bounds[LOWER].text);
    append_bound(g_string_append_c(walk->out, ','), bounds[UPPER].text);
    g_string_append_c(walk->out, bounds[UPPER].included ? ']' : ')');
    return true;
}

static bool walk_multirange(RangeWalk *walk, const Codec *codec)
{
    if (!take(walk, "{"))
        return false;
    g_string_append_c(walk->out, '{');
    for (bool first = true; !take(walk, "}"); first = false) {
        if (!first && !take(walk, ","))
            return false;
        g_string_append(walk->out, first ? "" : ",");
        skip_spaces(walk);
        if (!walk_range(walk, codec->members->pdata[0]))
            return false;
    }
    g_string_append_c(walk->out, '}');
    return true;
}

static bool rewrite(const Codec *codec, const char *text, size_t length, BoundForm form, GString *out)
{
    g_autoptr(GString) last_upper = form == AS_LITERAL && is_multirange(codec->nested) ? g_string_new(NULL) : NULL;
    RangeWalk walk = {
        .at = text, .end = text + length, .form = form, .out = g_string_truncate(out, 0), .last_upper = last_upper};
    const bool parsed = is_multirange(codec->nested) ? walk_multirange(&walk, codec) : walk_range(&walk, codec);
    return parsed && walk.at == walk.end;
}

static bool read_range(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    if (!value_has_bytes(value) || !rewrite(codec, value->data, value->length, AS_CANONICAL, codec->scratch))
        return false;
    *canonical = notation_scratch_text(codec);
    return true;
}

static bool write_range(Codec *codec, const CanonicalValue *canonical, Value *value)
{
    if (codec->type->notation != NOTATION_RANGE)
        return codec_plain_value(codec, canonical, value);
    if (!rewrite(codec, canonical->data, canonical->length, AS_LITERAL, codec->text))
        return false;
    *value = value_text(codec->text->str, codec->text->len);
    return true;
}

const NotationReader range_reader = {
    .kind = COMPARE_NOTATION, .has_members = true, .suits = suits, .read = read_range, .write = write_range};
