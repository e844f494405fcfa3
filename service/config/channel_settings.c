#include "service/config/channel_settings.h"

#include "alerting/mail.h"
#include "common/secret.h"

#include <string.h>

enum { MAX_MENTIONS = 20 };

static bool parse_type(const char *text, void *field, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const ChannelType *const *type = channel_types; *type; type++) {
        if (g_ascii_strcasecmp((*type)->name, text) == 0) {
            *(const ChannelType **)field = *type;
            return true;
        }
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (*type)->name);
    }
    return FAIL(error, ERROR_USAGE, "\"%s\" is not a type of channel; use one of %s", text, names->str);
}

static void read_starttls(SettingsReader *reader, const config_setting_t *node, void *field)
{
    if (config_setting_type(node) == CONFIG_TYPE_BOOL)
        *(StartTls *)field = config_setting_get_bool(node) ? STARTTLS_ON : STARTTLS_OFF;
    else
        settings_problem(reader, node, "must be true or false, without quotes");
}

/* A header that is named like a credential is one; so is the last word of its value, as in "Bearer TOKEN". */
static char *read_header(SettingsReader *reader, const config_setting_t *node)
{
    const char *name = config_setting_name(node);
    const bool secret = g_regex_match_simple("auth|token|key|secret|sign|cookie|pass", name, G_REGEX_CASELESS, 0);
    const char *value = settings_text(reader, node, secret);
    if (!value)
        return NULL;
    if (secret && strrchr(value, ' '))
        secret_register(strrchr(value, ' ') + 1);
    if (g_regex_match_simple("^(webhook-(id|timestamp|signature)|content-length)$", name, G_REGEX_CASELESS, 0))
        settings_problem(reader, node, "odsrecon sets this header itself");
    else if (!*value || g_regex_match_simple("[\\x00-\\x1f\\x7f]", value, G_REGEX_RAW, 0))
        settings_problem(reader, node, "a header's value must be one line, and not empty");
    return g_strconcat(name, ": ", value, NULL);
}

static void read_headers(SettingsReader *reader, const config_setting_t *node, void *field)
{
    if (!config_setting_is_group(node)) {
        settings_problem(reader, node, "must be a group, such as { Authorization = \"Bearer ${TOKEN}\"; }");
        return;
    }
    g_autoptr(GStrvBuilder) headers = g_strv_builder_new();
    for (int i = 0; i < config_setting_length(node); i++) {
        g_autofree char *header = read_header(reader, config_setting_get_elem(node, (unsigned)i));
        if (header)
            g_strv_builder_add(headers, header);
    }
    *(char ***)field = settings_keep(reader, g_strv_builder_end(headers), (GDestroyNotify)g_strfreev);
}

static bool check_not_empty(const char *text, GError **error)
{
    return *text || FAIL(error, ERROR_USAGE, "must not be empty");
}

static bool check_level(const char *text, GError **error)
{
    Level level;
    return (level_parse(text, &level) && g_ascii_strcasecmp(text, level_name(level)) == 0) ||
           FAIL(error, ERROR_USAGE, "\"%s\" is not L1, L2 or L3", text);
}

static bool check_mailbox(const char *text, GError **error)
{
    g_autofree char *address = mail_address(text);
    return address ||
           FAIL(error, ERROR_USAGE, "\"%s\" is not one address, such as dw@example.com or Ann <ann@example.com>", text);
}

static bool check_mention(const char *text, GError **error)
{
    return g_regex_match_simple("^[A-Za-z0-9_+][A-Za-z0-9_.@+'-]{0,79}$", text, G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW,
                                0) ||
           FAIL(error, ERROR_USAGE, "\"%s\" is not a user's id, a mobile number or \"all\"; leave out any leading @",
                text);
}

const Setting channel_settings[] = {
    {SETTING("name", SETTING_TEXT, Channel, name), .required = true, .check = check_not_empty,
     .help = "What commands and the history call the channel"},
    {SETTING("type", SETTING_CUSTOM, Channel, type), .required = true, .parse = parse_type,
     .help = "webhook, email, dingtalk, wecom, feishu, slack, teams, pagerduty or alertmanager"},
    {SETTING("url", SETTING_TEXT, Channel, url), .secret = true,
     .help = "Where to send; for pagerduty it has a default"},
    {SETTING("ca_file", SETTING_TEXT, Channel, ca_file), .help = "Certificates to trust in place of the system's"},
    {SETTING("timeout", SETTING_DURATION, Channel, timeout), .fallback = "15s", .min = G_TIME_SPAN_MILLISECOND,
     .max = 10 * G_TIME_SPAN_MINUTE, .help = "The longest that one attempt may take"},
    {SETTING("language", SETTING_CHOICE, Channel, language), CHOICES("en", "zh"),
     .help = "The language of its messages; by default the top-level `language`"},
    {SETTING("severity", SETTING_CHOICE, Channel, severity), CHOICES("warning", "critical"), .min = SEVERITY_WARNING,
     .fallback = "warning", .help = "The least that it is told of"},
    {SETTING("tables", SETTING_LIST, Channel, tables), .help = "Only tables whose id matches one of these globs"},
    {SETTING("levels", SETTING_LIST, Channel, levels), .check = check_level,
     .help = "Only tables configured at these levels"},
    {SETTING("owners", SETTING_LIST, Channel, owners), .help = "Only tables whose owner matches one of these globs"},
    {SETTING("group_wait", SETTING_DURATION, Channel, group_wait), .max = G_TIME_SPAN_DAY,
     .help = "How long a tick lets alerts gather into one message; 5m for chat and mail"},
    {SETTING("repeat", SETTING_DURATION, Channel, repeat), .fallback = "4h",
     .help = "Between reminders of a critical incident that nobody has acknowledged; 0 for none"},
    {SETTING("report_after", SETTING_DURATION, Channel, report_after), .fallback = "10m",
     .help = "How long it may fail before the other channels are told"},
    {SETTING("secret", SETTING_TEXT, Channel, secret), .secret = true, .check = check_not_empty,
     .help = "Signs the messages of webhook, dingtalk and feishu"},
    {SETTING("mention", SETTING_LIST, Channel, mention), .check = check_mention,
     .help = "Whom a chat message calls on when an alert is critical"},
    {SETTING("headers", SETTING_CUSTOM, Channel, headers), .read = read_headers,
     .help = "A group of HTTP headers, for webhook and alertmanager"},
    {SETTING("body_template", SETTING_TEXT, Channel, body_template), .multiline = true,
     .help = "A webhook's own body, with {placeholders}"},
    {SETTING("routing_key", SETTING_TEXT, Channel, routing_key), .secret = true, .check = check_not_empty,
     .help = "PagerDuty's integration key"},
    {SETTING("from", SETTING_TEXT, Channel, from), .check = check_mailbox, .help = "The sender of mail"},
    {SETTING("to", SETTING_LIST, Channel, to), .check = check_mailbox, .help = "Its recipients"},
    {SETTING("user", SETTING_TEXT, Channel, user), .help = "The account at the mail server"},
    {SETTING("password", SETTING_TEXT, Channel, password), .secret = true, .help = "Its password"},
    {SETTING("starttls", SETTING_CUSTOM, Channel, starttls), .read = read_starttls,
     .help = "false sends mail in clear; by default only mail to this host, with no account, may go so"},
    {0},
};

static bool type_takes(const ChannelType *wanted, const char *setting)
{
    bool common = true;
    for (const ChannelType *const *type = channel_types; *type; type++)
        common = common && !g_strv_contains((*type)->settings, setting);
    return common || g_strv_contains(wanted->settings, setting);
}

static void check_members(SettingsReader *reader, const config_setting_t *node, const ChannelType *type)
{
    for (int i = 0; i < config_setting_length(node); i++) {
        const config_setting_t *member = config_setting_get_elem(node, (unsigned)i);
        const bool is_list = config_setting_is_array(member) || config_setting_is_list(member);
        if (!type_takes(type, config_setting_name(member)))
            settings_problem(reader, member, "a channel of type %s has no such setting", type->name);
        else if (is_list && config_setting_length(member) == 0 && !g_str_equal(config_setting_name(member), "mention"))
            settings_problem(reader, member, "with an empty list, nobody would be told anything");
    }
    if (!type->default_url && !config_setting_get_member(node, "url"))
        settings_problem(reader, node, "a channel of type %s needs url", type->name);
    for (const char *const *name = type->required; name && *name; name++)
        if (!config_setting_get_member(node, *name))
            settings_problem(reader, node, "a channel of type %s needs %s", type->name, *name);
}

static bool check_channel(const Channel *channel, const GPtrArray *others, GError **error)
{
    if (channels_find(others, channel->name))
        return FAIL(error, ERROR_USAGE, "another channel has that name");
    if (channel->mention && g_strv_length(channel->mention) > MAX_MENTIONS)
        return FAIL(error, ERROR_USAGE, "mention takes at most %d people", MAX_MENTIONS);
    return channel->type->check(channel, error);
}

/* NULL if it has a problem. */
static Channel *read_channel(SettingsReader *reader, const config_setting_t *node, const GPtrArray *others)
{
    const guint problems = settings_problems(reader)->len;
    Channel *channel = settings_keep(reader, g_new0(Channel, 1), g_free);
    channel->group_wait = -1;
    channel->names_language = config_setting_get_member(node, "language") != NULL;
    settings_default(reader, channel_settings, channel);
    settings_read(reader, node, channel_settings, channel);
    if (!channel->name || !channel->type)
        return NULL;
    check_members(reader, node, channel->type);
    if (!config_setting_get_member(node, "url"))
        channel->url = channel->type->default_url;

    g_autoptr(GError) error = NULL;
    if (!check_channel(channel, others, &error))
        settings_problem(reader, node, "channel %s: %s", channel->name, error->message);
    return settings_problems(reader)->len == problems ? channel : NULL;
}

void channels_read(SettingsReader *reader, const config_setting_t *node, void *field)
{
    if (!settings_expect_list(reader, node))
        return;
    GPtrArray *channels = settings_keep(reader, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    for (int i = 0; i < config_setting_length(node); i++) {
        Channel *channel = read_channel(reader, config_setting_get_elem(node, (unsigned)i), channels);
        if (channel)
            g_ptr_array_add(channels, channel);
    }
    *(GPtrArray **)field = channels;
}

void channels_default_language(const Config *config)
{
    for (guint i = 0; config->channels && i < config->channels->len; i++) {
        Channel *channel = config->channels->pdata[i];
        if (!channel->names_language)
            channel->language = config->language;
    }
}

const Channel *channel_named(const Config *config, const char *name, GError **error)
{
    const Channel *channel = channels_find(config->channels, name);
    if (channel)
        return channel;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; config->channels && i < config->channels->len; i++)
        g_ptr_array_add(names, (char *)((const Channel *)config->channels->pdata[i])->name);
    g_autofree char *suggestion = settings_suggest(names, name);
    error_set(error, ERROR_USAGE, "%s has no channel named %s%s", config->path, name, suggestion);
    return NULL;
}

bool channel_check_takes_text(const Config *config, const char *name, GError **error)
{
    const Channel *channel = channel_named(config, name, error);
    if (!channel)
        return false;
    if (!channel->type->takes_text)
        return FAIL(error, ERROR_USAGE, "channel %s is of type %s; only chat and mail take a text", name,
                    channel->type->name);
    return true;
}
