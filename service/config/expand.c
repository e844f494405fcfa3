#include "service/config/expand.h"

#include "common/secret.h"
#include "common/template.h"
#include "service/config/document.h"

#include <string.h>

/* Where a secret stands in the expanded text. */
typedef struct {
    size_t start;
    size_t end;
} SecretSpan;

typedef struct {
    GArray *spans;
    bool hides_variables;
} Expansion;

static void append_secret(GString *out, const char *secret, const Expansion *expansion)
{
    const SecretSpan span = {.start = out->len, .end = out->len + strlen(secret)};
    g_array_append_val(expansion->spans, span);
    g_string_append(out, secret);
}

static bool append_file(GString *out, const char *path, const Expansion *expansion, GError **error)
{
    g_autoptr(GString) content = file_read_limited(path, SECRET_FILE_MAX_BYTES, error);
    if (!content)
        return false;
    if (!g_utf8_validate_len(content->str, content->len, NULL))
        return FAIL(error, ERROR_USAGE, "%s is not UTF-8 text", path);
    if (g_str_has_prefix(content->str, "\xEF\xBB\xBF"))
        g_string_erase(content, 0, 3);
    while (content->len > 0 && strchr("\r\n", content->str[content->len - 1]))
        g_string_truncate(content, content->len - 1);
    append_secret(out, content->str, expansion);
    return true;
}

static bool append_reference(GString *out, const char *name, const Expansion *expansion, GError **error)
{
    if (g_str_has_prefix(name, "file:"))
        return append_file(out, name + strlen("file:"), expansion, error);
    const char *value = g_getenv(name);
    if (!value)
        return FAIL(error, ERROR_USAGE, "the environment variable %s is not set", name);
    if (expansion->hides_variables)
        append_secret(out, value, expansion);
    else
        g_string_append(out, value);
    return true;
}

static TagOutcome resolve_reference(const TemplateTag *tag, GString *out, void *expansion, GError **error)
{
    if (!tag->body) {
        error_set(error, ERROR_USAGE, "a ${ is never closed; write $${ for the characters themselves");
        return TAG_FAILED;
    }
    return append_reference(out, tag->body, expansion, error) ? TAG_REPLACED : TAG_FAILED;
}

static TagOutcome accept_closed(const TemplateTag *tag, G_GNUC_UNUSED GString *out, G_GNUC_UNUSED void *context,
                                G_GNUC_UNUSED GError **error)
{
    return tag->body ? TAG_REPLACED : TAG_FAILED;
}

bool expand_is_well_formed(const char *text)
{
    static const TemplateSyntax syntax = {.opening = "${", .escape = "$${", .resolve = accept_closed};
    g_autofree char *expanded = template_expand(text, &syntax, NULL, NULL);
    return expanded != NULL;
}

static char *expand(const char *text, bool hides_variables, GError **error)
{
    static const TemplateSyntax syntax = {.opening = "${", .escape = "$${", .resolve = resolve_reference};
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(SecretSpan));
    Expansion expansion = {.spans = spans, .hides_variables = hides_variables};
    char *expanded = template_expand(text, &syntax, &expansion, error);
    for (guint i = 0; expanded && i < spans->len; i++) {
        const SecretSpan *span = &g_array_index(spans, SecretSpan, i);
        secret_register_within(expanded, span->start, span->end);
    }
    return expanded;
}

char *expand_references(const char *text, GError **error)
{
    return expand(text, false, error);
}

char *expand_references_as_secrets(const char *text, GError **error)
{
    return expand(text, true, error);
}
