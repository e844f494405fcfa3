/* The cost of a reading is the bytes that it copies. The cheapest wins, and of equals the one with the shortest holes
 * first. */
#include "common/translate.h"

#include "common/catalogue.h"

#include <string.h>

#define CLAUSE_END "; "
#define TEXT_GROUP "text"

enum {
    CLAUSE_END_LENGTH = sizeof CLAUSE_END - 1,
    MAX_SENTENCE_CLAUSES = 4,
    MAX_DEPTH = 128,
    /* A step is a byte scanned or written. Once a line has used its steps, what is left of it stays in English. */
    STEPS_PER_LINE = 1 << 20,
    STEPS_PER_BYTE = 1 << 9,
    STEPS_PER_TRY = 16,
};

typedef struct {
    const char *start;
    const char *end;
} TextSpan;

typedef struct {
    const GPtrArray *group; /* NULL for clauses */
    TextSpan span;
    char *chinese; /* NULL if it cannot be read as that */
    size_t cost;
} SpanReading;

/* The state of one line. */
typedef struct {
    TextSpan line;
    GHashTable *candidates; /* from a group to those of its entries whose fixed text is in the line */
    GHashTable *readings;   /* a set of SpanReading */
    gint64 steps_left;
    int depth;
} Translator;

typedef struct {
    TextSpan span;
    const char *chinese; /* NULL to copy the span */
    guint choice;
} FormatArgument;

/* One entry, tried on one span. */
typedef struct {
    Translator *translator;
    const CatalogueEntry *entry;
    SpanReading *best;
    FormatArgument arguments[MAX_FORMAT_ARGUMENTS];
} EntryMatch;

static const SpanReading *read_span(Translator *translator, const GPtrArray *group, TextSpan span);
static void match_from(EntryMatch *match, guint index, const char *at, size_t cost);

static size_t length_of(TextSpan span)
{
    return (size_t)(span.end - span.start);
}

static bool spend(Translator *translator, size_t steps)
{
    translator->steps_left -= (gint64)steps;
    return translator->steps_left > 0;
}

static const char *find(TextSpan span, const char *text, size_t length)
{
    return memmem(span.start, length_of(span), text, length);
}

static bool starts_with(TextSpan span, const char *text, size_t length)
{
    return length_of(span) >= length && memcmp(span.start, text, length) == 0;
}

static const FormatPart *part_at(const GArray *format, guint index)
{
    return index < format->len ? &g_array_index(format, FormatPart, index) : NULL;
}

static bool is_han(const char *character)
{
    return g_unichar_get_script(g_utf8_get_char(character)) == G_UNICODE_SCRIPT_HAN;
}

/* Chinese is set with a space between its characters and Latin letters or digits. */
static void append_spaced(GString *out, const char *text, size_t length)
{
    const char *last = g_utf8_find_prev_char(out->str, out->str + out->len);
    if (last && length > 0 && ((is_han(last) && g_ascii_isgraph(*text)) || (g_ascii_isgraph(*last) && is_han(text))))
        g_string_append_c(out, ' ');
    g_string_append_len(out, text, (gssize)length);
}

static void keep_as_best(EntryMatch *match, size_t cost)
{
    GString *out = g_string_new(NULL);
    const FormatPart *part = NULL;
    for (guint i = 0; (part = part_at(match->entry->chinese, i)); i++) {
        const FormatArgument *argument = &match->arguments[part->argument];
        const char *text = part->kind == PART_FIXED ? part->text
                           : part->choices          ? part->choices[argument->choice]
                                                    : argument->chinese;
        append_spaced(out, text ? text : argument->span.start, text ? strlen(text) : length_of(argument->span));
    }
    spend(match->translator, out->len);
    g_free(match->best->chinese);
    match->best->chinese = g_string_free(out, false);
    match->best->cost = cost;
}

static void match_choice(EntryMatch *match, guint index, TextSpan rest, size_t cost)
{
    const FormatPart *part = part_at(match->entry->english, index);
    for (guint i = 0; part->choices[i]; i++) {
        const size_t length = strlen(part->choices[i]);
        if (!starts_with(rest, part->choices[i], length))
            continue;
        match->arguments[part->argument] = (FormatArgument){.span = {rest.start, rest.start + length}, .choice = i};
        match_from(match, index + 1, rest.start + length, cost);
    }
}

/* The end of the number that `span` begins with, or its start if there is none. */
static const char *number_end(TextSpan span)
{
    const char *end = span.start;
    for (const char *at = span.start; at < span.end && (g_ascii_isdigit(*at) || strchr(",.-+e", *at)); at++)
        if (g_ascii_isdigit(*at))
            end = at + 1;
    return end + (end > span.start && end < span.end && *end == '%');
}

/* Gives `span` to the hole at `index`, and goes on after it. */
static void match_hole(EntryMatch *match, guint index, TextSpan span, size_t cost)
{
    const FormatPart *part = part_at(match->entry->english, index);
    FormatArgument argument = {.span = span};
    if (part->kind == PART_TEXT || part->kind == PART_GROUP) {
        const SpanReading *reading =
            read_span(match->translator, part->kind == PART_GROUP ? catalogue_group(part->text) : NULL, span);
        if (!reading || !reading->chinese)
            return;
        argument.chinese = reading->chinese;
        cost += reading->cost;
    } else if (part->kind != PART_NUMBER) {
        cost += length_of(span);
    }
    match->arguments[part->argument] = argument;
    match_from(match, index + 1, span.end, cost);
}

/* Tries each place where the hole at `index` could end. */
static void match_open_hole(EntryMatch *match, guint index, TextSpan rest, size_t cost)
{
    const FormatPart *next = part_at(match->entry->english, index + 1);
    const bool is_name = part_at(match->entry->english, index)->kind == PART_NAME;
    const char *clause_end = is_name ? find(rest, CLAUSE_END, CLAUSE_END_LENGTH) : NULL;
    const char *limit = clause_end ? clause_end : rest.end;
    spend(match->translator, (size_t)(limit - rest.start));
    for (const char *end = rest.start + 1; end <= limit && match->translator->steps_left > 0; end++) {
        if (!next)
            end = rest.end;
        else if (next->kind == PART_FIXED)
            end = find((TextSpan){end, rest.end}, next->text, next->length);
        if (!end || end > limit)
            return;
        match_hole(match, index, (TextSpan){rest.start, end}, cost);
    }
}

static void match_from(EntryMatch *match, guint index, const char *at, size_t cost)
{
    if (!spend(match->translator, STEPS_PER_TRY) || (match->best->chinese && cost >= match->best->cost))
        return;
    const FormatPart *part = part_at(match->entry->english, index);
    const TextSpan rest = {at, match->best->span.end};
    if (!part) {
        if (at == rest.end)
            keep_as_best(match, cost);
    } else if (part->kind == PART_FIXED) {
        if (starts_with(rest, part->text, part->length))
            match_from(match, index + 1, at + part->length, cost);
    } else if (part->kind == PART_CHOICE) {
        match_choice(match, index, rest, cost);
    } else if (part->kind == PART_NUMBER) {
        const TextSpan number = {at, number_end(rest)};
        if (length_of(number) > 0)
            match_hole(match, index, number, cost);
    } else {
        match_open_hole(match, index, rest, cost);
    }
}

static bool has_fixed_text(TextSpan span, const CatalogueEntry *entry)
{
    const FormatPart *part = NULL;
    for (guint i = 0; (part = part_at(entry->english, i)); i++) {
        if (part->kind != PART_FIXED)
            continue;
        span.start = find(span, part->text, part->length);
        if (!span.start)
            return false;
        span.start += part->length;
    }
    return true;
}

static const GPtrArray *candidates_of(Translator *translator, const GPtrArray *group)
{
    GPtrArray *candidates = g_hash_table_lookup(translator->candidates, group);
    if (candidates)
        return candidates;
    candidates = g_ptr_array_new();
    for (guint i = 0; i < group->len; i++)
        if (has_fixed_text(translator->line, group->pdata[i]))
            g_ptr_array_add(candidates, group->pdata[i]);
    g_hash_table_insert(translator->candidates, (gpointer)group, candidates);
    return candidates;
}

static void read_entry(Translator *translator, SpanReading *reading)
{
    const GPtrArray *candidates = candidates_of(translator, reading->group);
    for (guint i = 0; i < candidates->len; i++) {
        EntryMatch match = {.translator = translator, .entry = candidates->pdata[i], .best = reading};
        if (has_fixed_text(reading->span, match.entry))
            match_from(&match, 0, reading->span.start, 0);
    }
}

/* The best way to read the text from one clause to the end. */
typedef struct {
    TextSpan span;
    const char *chinese; /* of the sentence that begins here; NULL if the clause is unknown */
    guint next;          /* the clause after that sentence */
    size_t cost;
} ClauseReading;

/* What is within parentheses, such as a person's reason, is never split. */
static GArray *split_clauses(TextSpan span)
{
    GArray *clauses = g_array_new(false, false, sizeof(ClauseReading));
    g_array_append_val(clauses, ((ClauseReading){.span = span}));
    g_autoptr(GArray) opened = g_array_new(false, false, sizeof(guint)); /* how many clauses there were at each ( */
    for (const char *at = span.start; at < span.end; at++) {
        if (*at == '(') {
            g_array_append_val(opened, clauses->len);
        } else if (*at == ')' && opened->len > 0) {
            g_array_set_size(clauses, g_array_index(opened, guint, opened->len - 1));
            g_array_set_size(opened, opened->len - 1);
        } else if (starts_with((TextSpan){at, span.end}, CLAUSE_END, CLAUSE_END_LENGTH)) {
            g_array_append_val(clauses, ((ClauseReading){.span = {at + CLAUSE_END_LENGTH, span.end}}));
        }
    }
    for (guint i = 1; i < clauses->len; i++)
        g_array_index(clauses, ClauseReading, i - 1).span.end =
            g_array_index(clauses, ClauseReading, i).span.start - CLAUSE_END_LENGTH;
    return clauses;
}

static void choose_sentence(Translator *translator, ClauseReading *clauses, guint first, guint count)
{
    ClauseReading *clause = &clauses[first];
    clause->next = first + 1;
    clause->cost = length_of(clause->span) + (clause->next < count ? CLAUSE_END_LENGTH + clauses[first + 1].cost : 0);
    for (guint next = first + 1; next <= MIN(count, first + MAX_SENTENCE_CLAUSES); next++) {
        const TextSpan span = {clause->span.start, clauses[next - 1].span.end};
        const SpanReading *sentence = read_span(translator, catalogue_group(SENTENCE_GROUP), span);
        if (!sentence || !sentence->chinese)
            continue;
        const size_t cost = sentence->cost + (next < count ? clauses[next].cost : 0);
        if (cost <= clause->cost)
            *clause = (ClauseReading){.span = clause->span, .chinese = sentence->chinese, .next = next, .cost = cost};
    }
}

static void read_clauses(Translator *translator, SpanReading *reading)
{
    g_autoptr(GArray) array = split_clauses(reading->span);
    ClauseReading *clauses = &g_array_index(array, ClauseReading, 0);
    for (guint i = array->len; i-- > 0;)
        choose_sentence(translator, clauses, i, array->len);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < array->len; i = clauses[i].next) {
        if (i > 0)
            g_string_append(out, clauses[i].chinese ? "；" : CLAUSE_END);
        if (clauses[i].chinese)
            g_string_append(out, clauses[i].chinese);
        else
            g_string_append_len(out, clauses[i].span.start, (gssize)length_of(clauses[i].span));
    }
    spend(translator, out->len);
    reading->chinese = g_string_free(out, false);
    reading->cost = clauses[0].cost;
}

/* NULL once a limit is reached. */
static const SpanReading *read_span(Translator *translator, const GPtrArray *group, TextSpan span)
{
    const SpanReading key = {.group = group, .span = span};
    SpanReading *reading = g_hash_table_lookup(translator->readings, &key);
    if (reading || translator->depth == MAX_DEPTH || !spend(translator, length_of(span) + sizeof key))
        return reading;
    reading = g_memdup2(&key, sizeof key);
    translator->depth++;
    (group ? read_entry : read_clauses)(translator, reading);
    translator->depth--;
    g_hash_table_add(translator->readings, reading);
    return reading;
}

static guint reading_hash(gconstpointer pointer)
{
    const SpanReading *reading = pointer;
    return g_direct_hash(reading->span.start) * 65599 + g_direct_hash(reading->span.end);
}

static gboolean reading_equal(gconstpointer first, gconstpointer second)
{
    const SpanReading *a = first;
    const SpanReading *b = second;
    return a->group == b->group && a->span.start == b->span.start && a->span.end == b->span.end;
}

static void reading_free(gpointer pointer)
{
    SpanReading *reading = pointer;
    g_free(reading->chinese);
    g_free(reading);
}

static void append_line(GString *out, const GPtrArray *group, TextSpan line)
{
    g_autoptr(GHashTable) candidates = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) readings = g_hash_table_new_full(reading_hash, reading_equal, reading_free, NULL);
    Translator translator = {.line = line,
                             .candidates = candidates,
                             .readings = readings,
                             .steps_left = STEPS_PER_LINE + STEPS_PER_BYTE * (gint64)length_of(line)};
    const SpanReading *reading = read_span(&translator, group, line);
    if (reading && reading->chinese)
        g_string_append(out, reading->chinese);
    else
        g_string_append_len(out, line.start, (gssize)length_of(line));
}

char *translate_phrase(Language language, const char *group, const char *text)
{
    if (language == LANGUAGE_EN || !text || !g_utf8_validate(text, -1, NULL))
        return g_strdup(text);
    const GPtrArray *entries = catalogue_group(group);
    g_assert(entries != NULL || g_str_equal(group, TEXT_GROUP));
    GString *out = g_string_new(NULL);
    for (const char *start = text;;) {
        const char *end = strchrnul(start, '\n');
        append_line(out, entries, (TextSpan){start, end});
        if (!*end)
            return g_string_free(out, false);
        g_string_append_c(out, '\n');
        start = end + 1;
    }
}

char *translate(Language language, const char *text)
{
    return translate_phrase(language, TEXT_GROUP, text);
}
