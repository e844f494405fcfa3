/*
 * Tools differ in where they put underscores: `1st Order-Date` becomes `_1st_order_date` or `_1_st_order_date`. So
 * names are compared by their letters and digits alone. No letter is ever dropped, in whatever script.
 */
#include "common/name_pairing.h"

#include "common/names.h"

/* Reads the normal form of a name, so that unlike names are told apart at once and without allocating. */
typedef struct {
    const char *at;
    const char *kept;
    gunichar pending[G_UNICHAR_MAX_DECOMPOSITION_LENGTH]; /* what the last character decomposed into */
    size_t count;
    size_t taken;
    bool after_latin;
} NormalReader;

/* Oracle's, before 12.2. */
enum { SHORTEST_LIMIT = 30 };

/* A byte that is not UTF-8 stands for a character of its own, from a range that valid text cannot have. */
enum { INVALID_BYTES = 0xDC00 };

static gunichar take_character(const char **at)
{
    if ((uint8_t)(**at) < 0x80)
        return **at != '\0' ? (gunichar)(*(*at)++) : 0;
    const gunichar character = g_utf8_get_char_validated(*at, -1);
    if (!g_unichar_validate(character))
        return INVALID_BYTES + (uint8_t)(*(*at)++);
    *at = g_utf8_next_char(*at);
    return character;
}

/* Pictures, such as emoji, count as letters: they may be all that a name has. */
static bool is_sign(gunichar character)
{
    if (character < 0x80)
        return !g_ascii_isalnum(character);
    if (g_unichar_type(character) == G_UNICODE_OTHER_SYMBOL)
        return character < 0x100;
    return g_unichar_ispunct(character) || g_unichar_isspace(character) || g_unichar_iscntrl(character) ||
           g_unichar_type(character) == G_UNICODE_FORMAT;
}

static bool is_latin(gunichar character)
{
    return g_unichar_get_script(character) == G_UNICODE_SCRIPT_LATIN;
}

/* Latin letters that have no decomposition, but a usual spelling in ASCII. */
static const struct {
    gunichar letter;
    const char *ascii;
} spellings[] = {{U'ß', "ss"}, {U'æ', "ae"}, {U'œ', "oe"}, {U'þ', "th"}, {U'ø', "o"},
                 {U'ł', "l"},  {U'đ', "d"},  {U'ð', "d"},  {U'ı', "i"}};

static void decompose(NormalReader *reader, gunichar character)
{
    reader->taken = 0;
    reader->count = g_unichar_fully_decompose(character, TRUE, reader->pending, G_N_ELEMENTS(reader->pending));
    const gunichar letter = g_unichar_tolower(reader->pending[0]);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (spellings[i].letter != letter)
            continue;
        for (reader->count = 0; spellings[i].ascii[reader->count] != '\0'; reader->count++)
            reader->pending[reader->count] = (gunichar)spellings[i].ascii[reader->count];
    }
}

static gunichar next_decomposed(NormalReader *reader)
{
    if (reader->taken == reader->count) {
        const gunichar character = take_character(&reader->at);
        if (character < 0x80)
            return character;
        decompose(reader, character);
    }
    return reader->pending[reader->taken++];
}

/* 0 at the end. */
static gunichar next_normal(NormalReader *reader)
{
    for (gunichar character = 0; (character = next_decomposed(reader)) != 0;) {
        if (reader->after_latin && g_unichar_ismark(character))
            continue;
        reader->after_latin = is_latin(character);
        if (!is_sign(character) || (character < 0x80 && strchr(reader->kept, (int)character) != NULL))
            return g_unichar_tolower(character);
    }
    return 0;
}

char *name_normalise(const char *name, const char *kept)
{
    NormalReader reader = {.at = name, .kept = kept};
    GString *normal = g_string_new(NULL);
    for (gunichar character = 0; (character = next_normal(&reader)) != 0;)
        g_string_append_unichar(normal, character);
    return g_string_free(normal->len > 0 ? normal : g_string_assign(normal, name), FALSE);
}

static bool has_signs_replaced(const char *original, const char *copy)
{
    while (*original != '\0' && *copy != '\0') {
        const gunichar own = take_character(&original);
        const gunichar copied = take_character(&copy);
        if (g_unichar_tolower(own) != g_unichar_tolower(copied) && !(copied == '_' && is_sign(own)))
            return false;
    }
    return *original == *copy;
}

static bool has_character(const char *name, gunichar wanted)
{
    NormalReader reader = {.at = name};
    for (gunichar character = 0; (character = next_decomposed(&reader)) != 0;)
        if (character == wanted)
            return true;
    return false;
}

/* Whether `name` has a sign that `other` lacks, and that does more than separate words. */
static bool has_own_sign(const char *name, const char *other)
{
    NormalReader reader = {.at = name};
    for (gunichar character = 0; (character = next_decomposed(&reader)) != 0;) {
        const bool separates = character < 0x80 && strchr(" _-.", (int)character) != NULL;
        if (is_sign(character) && !separates && !has_character(other, character))
            return true;
    }
    return false;
}

static bool has_no_room(const char *name, gunichar next, NameLimit limit)
{
    size_t length = 0;
    for (const char *at = name; *at != '\0'; at++)
        length += limit.in_bytes || ((uint8_t)*at & 0xC0) != 0x80;
    const size_t needed = limit.in_bytes ? (size_t)g_unichar_to_utf8(next, NULL) : 1;
    return length <= limit.length && length + needed > limit.length;
}

/* What follows `copy` in `original`, if that begins with it in any case; else 0. */
static gunichar character_after(const char *original, const char *copy)
{
    while (*copy != '\0')
        if (g_unichar_tolower(take_character(&original)) != g_unichar_tolower(take_character(&copy)))
            return 0;
    return take_character(&original);
}

static NameFit rewritten_fit(const char *original, const char *copy, NameLimit limit)
{
    NormalReader own = {.at = original, .kept = ""};
    NormalReader copied = {.at = copy, .kept = ""};
    gunichar character = next_normal(&copied);
    if (character == 0)
        return NAME_UNRELATED;
    for (; character != 0; character = next_normal(&copied))
        if (character != next_normal(&own))
            return NAME_UNRELATED;
    /* Tools drop signs, or put separators for them. None turns `Price ($)` into `Price (€)`. */
    if (has_own_sign(original, copy) && has_own_sign(copy, original))
        return NAME_UNRELATED;
    const gunichar next = next_normal(&own);
    if (next == 0)
        return has_signs_replaced(original, copy) ? NAME_REPLACED : NAME_NORMALISED;
    /* An engine cuts the name as it is written, where é takes more room than e. */
    const gunichar written = character_after(original, copy);
    return has_no_room(copy, written != 0 ? written : next, limit) ? NAME_CUT : NAME_UNRELATED;
}

NameFit name_fit(const char *original, const char *copy, NameLimit limit)
{
    if (names_plainly_differ(original, copy))
        return NAME_UNRELATED;
    if (!name_equal_without_underscores(original, copy))
        return rewritten_fit(original, copy, limit);
    return strcmp(original, copy) == 0           ? NAME_EXACT
           : name_equal_any_case(original, copy) ? NAME_ANY_CASE
                                                 : NAME_NO_UNDERSCORES;
}

bool name_may_be_copy(const char *original, const char *copy)
{
    const NameLimit own_length = {.length = (uint32_t)MAX(strlen(copy), SHORTEST_LIMIT), .in_bytes = true};
    return name_fit(original, copy, own_length) != NAME_UNRELATED;
}

bool names_find_copy(const GPtrArray *copies, const char *original, NameLimit limit, const char **found, GError **error)
{
    NameFit best = NAME_UNRELATED;
    const char *second = NULL;
    *found = NULL;
    for (guint i = 0; i < copies->len; i++) {
        const NameFit fit = name_fit(original, copies->pdata[i], limit);
        if (fit < best) {
            best = fit;
            *found = copies->pdata[i];
            second = NULL;
        } else if (fit == best && fit != NAME_UNRELATED) {
            second = copies->pdata[i];
        }
    }
    if (second != NULL)
        return FAIL(error, ERROR_USAGE, "'%s' could mean '%s' or '%s'; name one of them exactly", original, *found,
                    second);
    return true;
}

/* An original and a copy that fit, by their positions. */
typedef struct {
    guint original;
    guint copy;
    NameFit fit;
} NameLink;

static GArray *find_links(const GPtrArray *originals, const GPtrArray *copies, NameLimit limit)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(NameLink));
    for (guint i = 0; i < originals->len; i++) {
        for (guint k = 0; k < copies->len; k++) {
            const NameLink link = {
                .original = i, .copy = k, .fit = name_fit(originals->pdata[i], copies->pdata[k], limit)};
            if (link.fit != NAME_UNRELATED)
                g_array_append_val(links, link);
        }
    }
    return links;
}

static int closest_first(gconstpointer a, gconstpointer b)
{
    return (int)((const NameLink *)a)->fit - (int)((const NameLink *)b)->fit;
}

/* A copy's state: the fit at which it was first wanted, and the position of the original that wanted it. */
typedef struct {
    NameFit fit;
    guint first;
} CopyClaim;

static void set_rivals(NamePair *pairs, const GPtrArray *originals, guint first, guint second)
{
    pairs[first].rival = originals->pdata[second];
    pairs[second].rival = originals->pdata[first];
}

GArray *names_pair(const GPtrArray *originals, const GPtrArray *copies, NameLimit limit)
{
    g_autoptr(GArray) links = find_links(originals, copies, limit);
    GArray *result = g_array_new(FALSE, FALSE, sizeof(NamePair));
    for (guint i = 0; i < originals->len; i++)
        g_array_append_val(result, (NamePair){.fit = NAME_UNRELATED});
    NamePair *pairs = (NamePair *)(void *)result->data;
    g_autofree CopyClaim *claims = g_new0(CopyClaim, copies->len);
    for (guint i = 0; i < copies->len; i++)
        claims[i].fit = NAME_UNRELATED;
    g_array_sort(links, closest_first);
    for (guint i = 0; i < links->len; i++) {
        const NameLink *link = &g_array_index(links, NameLink, i);
        NamePair *pair = &pairs[link->original];
        CopyClaim *claim = &claims[link->copy];
        if (pair->fit < link->fit || claim->fit < link->fit)
            continue;
        pair->candidates[pair->fit == link->fit] = copies->pdata[link->copy];
        pair->fit = link->fit;
        if (claim->fit == link->fit)
            set_rivals(pairs, originals, claim->first, link->original);
        else
            *claim = (CopyClaim){.fit = link->fit, .first = link->original};
    }
    for (guint i = 0; i < links->len; i++) {
        const NameLink *link = &g_array_index(links, NameLink, i);
        NamePair *loser = &pairs[link->original];
        const CopyClaim *claim = &claims[link->copy];
        if (loser->candidates[0] != NULL)
            continue;
        loser->candidates[0] = copies->pdata[link->copy];
        loser->rival = originals->pdata[claim->first];
        if (claim->fit > NAME_ANY_CASE) {
            loser->fit = link->fit;
            set_rivals(pairs, originals, claim->first, link->original);
        }
    }
    for (guint i = 0; i < result->len; i++)
        pairs[i].copy = pairs[i].rival == NULL && pairs[i].candidates[1] == NULL ? pairs[i].candidates[0] : NULL;
    return result;
}

char *name_pairing_note(const char *kind, const char *original, const char *copy, NameFit fit)
{
    return g_strdup_printf("the %s '%s' was paired with the target's '%s', whose name was %s", kind, original, copy,
                           fit == NAME_CUT ? "cut to the engine's limit" : "normalised");
}
