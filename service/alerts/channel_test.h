/* Sending a test message straight to a channel, past the outbox. */
#pragma once

#include "alerting/channel.h"
#include "service/config/config.h"

typedef struct {
    const Channel *channel;
    GError *error; /* NULL if the message was taken */
} ChannelTest;

/* An array of ChannelTest, for the named channel or, with NULL, for all. NULL if there is no such channel. */
GArray *channel_tests_run(const Config *config, const char *name, GError **error);
