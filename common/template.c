#include "common/template.h"

#include <string.h>

char *template_expand(const char *text, const TemplateSyntax *syntax, void *context, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    const char *before = text;
    for (const char *at = text; *at != '\0';) {
        if (syntax->escape && g_str_has_prefix(at, syntax->escape)) {
            g_string_append(out, syntax->opening);
            before = at += strlen(syntax->escape);
            continue;
        }
        if (!g_str_has_prefix(at, syntax->opening)) {
            g_string_append_c(out, *at++);
            continue;
        }
        const char *inside = at + strlen(syntax->opening);
        const char *close = strchr(inside, '}');
        g_autofree char *body = close ? g_strndup(inside, (size_t)(close - inside)) : NULL;
        const TemplateTag tag = {.body = body, .before = before, .before_length = (size_t)(at - before)};
        const TagOutcome outcome = syntax->resolve(&tag, out, context, error);
        if (outcome == TAG_FAILED)
            return NULL;
        if (outcome == TAG_LITERAL)
            g_string_append(out, syntax->opening);
        before = at = outcome == TAG_REPLACED && close ? close + 1 : inside;
    }
    return g_string_free(g_steal_pointer(&out), false);
}

static TagOutcome resolve_in_table(const TemplateTag *tag, GString *out, void *values, G_GNUC_UNUSED GError **error)
{
    const char *value = tag->body ? g_hash_table_lookup(values, tag->body) : NULL;
    if (!value)
        return TAG_LITERAL;
    g_string_append(out, value);
    return TAG_REPLACED;
}

char *template_replace(const char *text, const char *name, const char *value, ...)
{
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(values, (char *)name, (char *)value);
    va_list more;
    va_start(more, value);
    while ((name = va_arg(more, const char *)))
        g_hash_table_insert(values, (char *)name, va_arg(more, char *));
    va_end(more);
    return template_expand(text, &(TemplateSyntax){.opening = "{", .resolve = resolve_in_table}, values, NULL);
}
