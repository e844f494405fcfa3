/* A webhook's body_template: text with {placeholders}, whose values are escaped to suit its Content-Type. */
#pragma once

#include "alerting/channel.h"

/* Refuses an unknown placeholder, and a template that claims to be JSON and is not. */
MUST_CHECK bool body_template_check(const Channel *channel, GError **error);

char *body_template_fill(const Channel *channel, const Message *message);

/* odsrecon.resolved if the message holds only recoveries, else odsrecon.alert. */
const char *webhook_event_type(const Message *message);
