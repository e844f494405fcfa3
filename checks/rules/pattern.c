/* GRegex allocates for each match and cannot limit backtracking, so this calls PCRE2 itself. */
#include "checks/rules/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { BASE_STEPS = 100000, STEPS_PER_BYTE = 100, FIRST_STACK_BYTES = 32 << 10, MAX_STACK_BYTES = 8 << 20 };

struct TextPattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack;
};

static pcre2_code *compile(const char *text, GError **error)
{
    const uint32_t options = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C;
    int code = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, options, &code, &offset, NULL);
    if (compiled != NULL)
        return compiled;
    PCRE2_UCHAR reason[200];
    pcre2_get_error_message(code, reason, sizeof reason);
    error_set(error, ERROR_USAGE, "the pattern is not valid at byte %zu: %s", offset, (const char *)reason);
    return NULL;
}

/* PCRE2 counts its steps anew at each place where it starts, so a search is made into one anchored match. */
static pcre2_code *compile_anchored(const char *text, GError **error)
{
    pcre2_code *plain = compile(text, error);
    uint32_t options = 0;
    if (plain == NULL || (pcre2_pattern_info(plain, PCRE2_INFO_ALLOPTIONS, &options) == 0 && options & PCRE2_ANCHORED))
        return plain;
    pcre2_code_free(plain);
    g_autofree char *anchored = g_strconcat("\\A(?s:.*?)(?:", text, "\\E)", NULL);
    return compile(anchored, error);
}

TextPattern *text_pattern_new(const char *text, GError **error)
{
    if (strlen(text) > MAX_PATTERN_BYTES) {
        error_set(error, ERROR_USAGE, "a pattern has at most %d bytes", MAX_PATTERN_BYTES);
        return NULL;
    }
    pcre2_code *code = compile_anchored(text, error);
    if (code == NULL)
        return NULL;
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* where it fails, pcre2_match() interprets */
    TextPattern *pattern = g_new(TextPattern, 1);
    *pattern = (TextPattern){.code = code,
                             .match = pcre2_match_data_create(1, NULL),
                             .limits = pcre2_match_context_create(NULL),
                             .stack = pcre2_jit_stack_create(FIRST_STACK_BYTES, MAX_STACK_BYTES, NULL)};
    pcre2_jit_stack_assign(pattern->limits, NULL, pattern->stack);
    pcre2_set_heap_limit(pattern->limits, MAX_STACK_BYTES >> 10);
    return pattern;
}

void text_pattern_free(TextPattern *pattern)
{
    if (pattern == NULL)
        return;
    pcre2_jit_stack_free(pattern->stack);
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    g_free(pattern);
}

/* PCRE2's own test for UTF-8 takes longer than most searches. */
static bool is_ascii(const char *text, size_t length)
{
    uint64_t bits = 0;
    size_t at = 0;
    for (uint64_t word = 0; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        bits |= word;
    }
    for (; at < length; at++)
        bits |= (uint8_t)text[at];
    return (bits & UINT64_C(0x8080808080808080)) == 0;
}

bool text_pattern_search(TextPattern *pattern, const char *text, size_t length, bool *found, GError **error)
{
    if (length > MAX_MATCHED_BYTES)
        return FAIL(error, ERROR_FAILED, "a value of %zu bytes is over the limit of %d for a pattern", length,
                    MAX_MATCHED_BYTES);
    pcre2_set_match_limit(pattern->limits, BASE_STEPS + STEPS_PER_BYTE * (uint32_t)length);
    const uint32_t options = is_ascii(text, length) ? PCRE2_NO_UTF_CHECK : 0;
    const int outcome = pcre2_match(pattern->code, (PCRE2_SPTR)(length > 0 ? text : ""), length, 0, options,
                                    pattern->match, pattern->limits);
    *found = outcome >= 0;
    const bool is_not_utf8 = outcome <= PCRE2_ERROR_UTF8_ERR1 && outcome >= PCRE2_ERROR_UTF8_ERR21;
    if (outcome >= 0 || outcome == PCRE2_ERROR_NOMATCH || is_not_utf8)
        return true;
    return FAIL(error, ERROR_FAILED,
                "the pattern takes too many steps on a value of %zu bytes; begin it with ^, and do not repeat what "
                "is itself repeated, as (a+)+ does",
                length);
}
