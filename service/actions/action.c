#include "service/actions/action.h"

#include "common/units.h"

GHashTable *action_options_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
}

void action_options_add(GHashTable *options, const char *name, const char *value)
{
    GPtrArray *values = g_hash_table_lookup(options, name);
    if (!values) {
        values = g_ptr_array_new_null_terminated(1, g_free, true);
        g_hash_table_insert(options, g_strdup(name), values);
    }
    g_ptr_array_add(values, g_strdup(value));
}

const char *action_option(const ActionCall *call, const char *name)
{
    const GPtrArray *values = g_hash_table_lookup(call->options, name);
    return values ? values->pdata[values->len - 1] : NULL;
}

char *const *action_option_values(const ActionCall *call, const char *name)
{
    const GPtrArray *values = g_hash_table_lookup(call->options, name);
    return values ? (char *const *)values->pdata : NULL;
}

bool action_read_duration(ActionCall *call, const char *name, GTimeSpan *span, GError **error)
{
    const char *text = action_option(call, name);
    if (!text || duration_parse(text, span, error))
        return true;
    g_prefix_error(error, "--%s: ", name);
    return BLAME_REQUEST(call);
}

bool action_read_reason(ActionCall *call, char **reason, GError **error)
{
    const char *text = action_option(call, "reason");
    *reason = text ? g_utf8_make_valid(text, -1) : NULL;
    if (text && call->via != VIA_COMMAND && g_utf8_strlen(*reason, -1) > MAX_REASON_CHARACTERS)
        return BAD_REQUEST(call, error, "--reason: at most %d characters", MAX_REASON_CHARACTERS);
    return true;
}

bool action_record(const ActionCall *call, LoggedAction action, GError **error)
{
    action.person = call->person;
    action.via = call->via;
    action.reason = action.reason && *action.reason ? action.reason : NULL;
    return action_log_add(call->store, &action, error);
}

static gboolean append_member(const GMatchInfo *match, GString *message, G_GNUC_UNUSED void *context)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_string_append_printf(message, "`%s`", g_strdelimit(name, "-", '_'));
    return false;
}

/* What stands in quotes is the caller's own text, or a command to type. */
#define QUOTED "(?<!\\w)(?:\"[^\"]*\"|'[^']*'|`[^`]*`)"

void action_error_name_members(GError *error)
{
    g_autoptr(GRegex) flag = g_regex_new(QUOTED "(*SKIP)(*FAIL)|(?<!\\S)--([a-z]+(?:-[a-z]+)*)", 0, 0, NULL);
    g_autofree char *written = error->message;
    error->message = g_regex_replace_eval(flag, written, -1, 0, 0, append_member, NULL, NULL);
}
