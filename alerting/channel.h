/* Where alerts go. A new type of channel is a file in alerting/channels/, and a line in channel_types. */
#pragma once

#include "alerting/alert.h"
#include "common/language.h"

typedef enum { STARTTLS_AUTO, STARTTLS_ON, STARTTLS_OFF } StartTls;
typedef struct ChannelType ChannelType;

#define MENTION_ALL "all"

/* A channel's settings. Everything in it is borrowed, and NULL means "not set". */
typedef struct {
    const char *name;
    const ChannelType *type;
    const char *url;
    const char *ca_file;
    GTimeSpan timeout;
    Language language;
    bool names_language; /* else it takes the top-level one */

    Severity severity; /* the least that it is told of */
    char **tables;     /* globs */
    char **levels;
    char **owners;          /* globs */
    GTimeSpan group_wait;   /* negative: its type's default */
    GTimeSpan repeat;       /* 0: never */
    GTimeSpan report_after; /* how long it may fail before the other channels are told */

    const char *secret;
    char **mention;
    char **headers; /* "Name: value" */
    const char *body_template;
    const char *routing_key;

    const char *from;
    char **to;
    const char *user;
    const char *password;
    StartTls starttls;
} Channel;

/* What one request carries. */
typedef struct {
    const char *id;                 /* the same on every attempt */
    const GPtrArray *alerts;        /* Alert, oldest first; just one, unless the channel groups or merges them */
    const char *config_path;        /* for the commands that it suggests; NULL if they need no -c */
    const char *console_url;        /* for its links; or NULL */
    const GPtrArray *ended_matters; /* for a type that `keeps_pages`, the keys of those to resolve; or NULL */
    int64_t now;                    /* Unix microseconds on the real clock, which signatures need */
} Message;

typedef enum {
    SEND_DONE,
    SEND_FAILED,   /* it may pass by itself */
    SEND_REFUSED,  /* the channel's settings are wrong: no message will pass */
    SEND_REJECTED, /* the fault may be this message's alone */
} SendStatus;

typedef struct {
    SendStatus status;
    GTimeSpan retry_after; /* how long the service wants to be left alone; or 0 */
} SendOutcome;

struct ChannelType {
    const char *name;
    const char *const *settings; /* those that it takes beyond the common ones; ends with NULL */
    const char *const *required; /* likewise; may be NULL */
    const char *default_url;
    bool takes_text;    /* chat or mail: groups alerts, and takes plain texts */
    bool needs_renewal; /* forgets alerts, so is reminded of every open incident, acknowledged or not */
    bool keeps_pages;   /* keeps a page open for each matter, until the last of its incidents ends */
    bool merges_late;   /* takes one alert at a time, but the late syncs of one matter together */

    /* At most this many messages in any such span. A count of 0 is no limit. */
    uint32_t rate_count;
    GTimeSpan rate_span;

    /* Refuses settings that cannot work, and registers their secrets. */
    bool (*check)(const Channel *channel, GError **error);

    /* Sets `error` unless the message was taken. */
    SendOutcome (*send)(const Channel *channel, const Message *message, GError **error);
};

extern const ChannelType channel_webhook, channel_email, channel_dingtalk, channel_wecom, channel_feishu, channel_slack,
    channel_teams, channel_pagerduty, channel_alertmanager;

/* Ends with NULL. */
extern const ChannelType *const channel_types[];

const Channel *channels_find(const GPtrArray *channels, const char *name);

/* Whether the table, configured level and owner are among those that the channel is limited to. */
bool channel_covers(const Channel *channel, const TableResult *result);

/* A checksum of all the settings that decide which of the channels hears of an incident, and when it is reminded. */
char *channels_routing_checksum(const GPtrArray *channels);

/* Whether it is sent an EVENT_TEXT about a table, which is no reason to page: chat, mail and webhooks for warnings. */
bool channel_takes_notices(const Channel *channel);

bool channel_groups_alerts(const Channel *channel);
GTimeSpan channel_group_wait(const Channel *channel);

/* Whom to call by name: the channel's `mention` if the message has a critical alert. Never NULL. */
char *const *message_mentions(const Channel *channel, const Message *message);
bool mention_is_mobile(const char *person);

/* The first of the worst: the alert that the fields of a message describe, if it has several. */
const Alert *message_worst(const Message *message);

static inline const Alert *message_first(const Message *message)
{
    return g_ptr_array_index(message->alerts, 0);
}
