#include "service/reports/diff_highlight.h"

/* Past this many pairs of characters, all between the first and the last difference is highlighted. */
enum { MAX_ALIGNED_PAIRS = 1 << 14, MAX_CODE_POINTS_SHOWN = 4 };

typedef struct {
    gunichar *characters;
    bool *highlighted;
    glong length;
} HighlightedText;

bool char_is_invisible(gunichar character)
{
    if (character < 0x7F)
        return character < ' ';
    bool selector = (character >= 0xFE00 && character <= 0xFE0F) || (character >= 0xE0100 && character <= 0xE01EF);
    bool filler = character == 0x34F || character == 0x115F || character == 0x1160 || character == 0x2800 ||
                  character == 0x3164 || character == 0xFFA0;
    return selector || filler || g_unichar_isspace(character) || g_unichar_iscntrl(character) ||
           g_unichar_type(character) == G_UNICODE_FORMAT;
}

static HighlightedText highlighted_text_new(const char *value)
{
    HighlightedText text = {0};
    text.characters = g_utf8_to_ucs4_fast(value ? value : "", -1, &text.length);
    text.highlighted = g_new0(bool, (size_t)text.length + 1);
    return text;
}

static void highlighted_text_clear(HighlightedText *text)
{
    g_free(text->characters);
    g_free(text->highlighted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HighlightedText, highlighted_text_clear)

/* Clears the highlight on a longest common subsequence. */
static void align(HighlightedText a, HighlightedText b)
{
    glong width = b.length + 1;
    g_autofree uint16_t *common = g_new0(uint16_t, (guint)((a.length + 1) * width));
    for (glong i = a.length - 1; i >= 0; i--) {
        for (glong j = b.length - 1; j >= 0; j--) {
            uint16_t *cell = &common[i * width + j];
            *cell = (uint16_t)(a.characters[i] == b.characters[j] ? cell[width + 1] + 1 : MAX(cell[width], cell[1]));
        }
    }
    for (glong i = 0, j = 0; i < a.length && j < b.length;) {
        if (a.characters[i] == b.characters[j])
            a.highlighted[i++] = b.highlighted[j++] = false;
        else if (common[(i + 1) * width + j] >= common[i * width + j + 1])
            i++;
        else
            j++;
    }
}

static HighlightedText without_first(HighlightedText text)
{
    return (HighlightedText){
        .characters = text.characters + 1, .highlighted = text.highlighted + 1, .length = text.length - 1};
}

/* Texts of one length, such as times and amounts, read best compared place by place. */
static void highlight_differences(HighlightedText a, HighlightedText b)
{
    while (a.length && b.length && *a.characters == *b.characters) {
        a = without_first(a);
        b = without_first(b);
    }
    for (; a.length && b.length && a.characters[a.length - 1] == b.characters[b.length - 1]; b.length--)
        a.length--;
    for (glong i = 0; i < a.length; i++)
        a.highlighted[i] = a.length != b.length || a.characters[i] != b.characters[i];
    for (glong i = 0; i < b.length; i++)
        b.highlighted[i] = a.length != b.length || a.highlighted[i];
    if (a.length != b.length && a.length * b.length <= MAX_ALIGNED_PAIRS)
        align(a, b);
}

/* Invisible characters, spaces that could be overlooked, and highlighted combining accents are shown as symbols. */
static bool needs_symbol(const HighlightedText *text, glong at)
{
    gunichar character = text->characters[at];
    if (character != ' ')
        return char_is_invisible(character) || (text->highlighted[at] && g_unichar_ismark(character));
    bool within_highlight = at > 0 && text->highlighted[at - 1] && text->highlighted[at + 1] &&
                            text->characters[at - 1] != ' ' && text->characters[at + 1] != ' ';
    return at == 0 || at == text->length - 1 || (text->highlighted[at] && !within_highlight);
}

static json_t *symbol_of(gunichar character)
{
    static const char *const names[] = {['\t'] = "TAB", ['\n'] = "LF", ['\r'] = "CR", [' '] = "␣", [0xA0] = "NBSP"};
    return character < G_N_ELEMENTS(names) && names[character] ? json_string(names[character])
                                                               : json_sprintf("U+%04X", character);
}

/* A short highlight carries its code points, since letters of different scripts can look alike. */
static json_t *run_of(const HighlightedText *text, glong start, glong end)
{
    g_autofree char *run = g_ucs4_to_utf8(text->characters + start, end - start, NULL, NULL, NULL);
    g_autoptr(GString) codes = g_string_new(NULL);
    for (glong i = start; i < end && text->highlighted[start] && end - start <= MAX_CODE_POINTS_SHOWN; i++)
        g_string_append_printf(codes, "%sU+%04X", i > start ? " " : "", text->characters[i]);
    return json_pack("{ss ss}", "text", run, "codes", codes->str);
}

static json_t *pieces_of(const HighlightedText *text, glong from, glong until)
{
    json_t *pieces = json_array();
    for (glong start = from, end = from + 1; start < until; start = end++) {
        bool symbol = needs_symbol(text, start);
        while (!symbol && end < until && text->highlighted[end] == text->highlighted[start] && !needs_symbol(text, end))
            end++;
        json_t *piece =
            symbol ? json_pack("{so}", "symbol", symbol_of(text->characters[start])) : run_of(text, start, end);
        json_object_set_new(piece, "highlighted", json_boolean(text->highlighted[start]));
        json_array_append_new(pieces, piece);
    }
    return pieces;
}

static json_t *value_of(const char *value, const HighlightedText *text, glong from, glong longest)
{
    if (!value || !*value)
        return json_pack("{ss}", "nothing", value ? "empty" : "NULL");
    const glong until = MIN(text->length, from + longest);
    return json_pack("{so sb sb}", "pieces", pieces_of(text, from, until), "cut_before", from > 0, "cut_after",
                     until < text->length);
}

json_t *highlight_value(const char *value, glong longest)
{
    g_auto(HighlightedText) text = highlighted_text_new(value);
    return value_of(value, &text, 0, longest);
}

/* Both sides begin at the same place, a little before they part. */
static glong shown_from(const HighlightedText *a, const HighlightedText *b, glong longest)
{
    glong same = 0;
    while (same < MIN(a->length, b->length) && a->characters[same] == b->characters[same])
        same++;
    const glong length = MAX(a->length, b->length);
    return length <= longest || same == length ? 0 : MAX(same - longest / 4, 0);
}

json_t *highlight_pair(char *const value[SIDES], glong longest)
{
    g_auto(HighlightedText) source = highlighted_text_new(value[SOURCE]);
    g_auto(HighlightedText) target = highlighted_text_new(value[TARGET]);
    highlight_differences(source, target);
    const glong from = shown_from(&source, &target, longest);
    return json_pack("{so so}", "source", value_of(value[SOURCE], &source, from, longest), "target",
                     value_of(value[TARGET], &target, from, longest));
}
