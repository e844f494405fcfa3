#include "checks/db/mysql/labels.h"

#include "common/error.h"

#include <string.h>

/* Reads 'label' and moves past it. NULL if there is none, or it has a NUL. */
static char *take_label(const char **text)
{
    if (**text != '\'')
        return NULL;
    g_autoptr(GString) label = g_string_new(NULL);
    for (const char *at = *text + 1; *at != '\0'; at++) {
        if (at[0] == '\'' && at[1] != '\'') {
            *text = at + 1;
            return g_strdup(label->str);
        }
        const bool is_escape = *at == '\\';
        at += is_escape || *at == '\'';
        if (*at == '\0' || (is_escape && *at == '0'))
            return NULL;
        if (is_escape && (*at == 'n' || *at == 'r'))
            g_string_append_c(label, *at == 'n' ? '\n' : '\r');
        else
            g_string_append_c(label, *at);
    }
    return NULL;
}

/* The catalog holds no character of four bytes, and gives ? for one. */
static bool add_labels(const char *name, GPtrArray *labels, GError **error)
{
    if (strchr(name, '?') != NULL)
        return FAIL(error, ERROR_USAGE, "the catalog shows a ? in a label, which may stand for another character");
    const char *at = strchr(name, '(');
    do {
        at++;
        char *label = take_label(&at);
        if (label == NULL)
            return FAIL(error, ERROR_USAGE, "a label is not text");
        g_ptr_array_add(labels, label);
    } while (*at == ',');
    return true;
}

GPtrArray *mysql_labels(const DbType *type, GError **error)
{
    if (strchr(type->name, '(') == NULL)
        return NULL;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    return add_labels(type->name, labels, error) ? g_steal_pointer(&labels) : NULL;
}

bool mysql_append_set(GString *out, const GPtrArray *labels, const Value *text)
{
    g_autofree char *whole = g_strndup(text->data, text->length);
    g_auto(GStrv) members = g_strsplit(text->length > 0 ? whole : "", ",", (gint)labels->len + 1);
    guint count = 0;
    for (guint i = 0; i < labels->len; i++)
        if (g_strv_contains((const char *const *)members, labels->pdata[i]))
            g_string_append(g_string_append(out, count++ > 0 ? "," : ""), labels->pdata[i]);
    return count == g_strv_length(members) && (text->length == 0 || strlen(whole) == text->length);
}
