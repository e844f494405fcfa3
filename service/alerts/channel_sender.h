/* Sending one channel's waiting alerts. One thread of one process does so at a time, under a lease. */
#pragma once

#include "alerting/channel.h"
#include "service/alerts/deliver.h"

typedef struct {
    const Config *config;
    Store *store;
    const Channel *channel;
    DeliveryMode mode;

    bool failed;      /* the channel did not take a message */
    bool told_others; /* its failure or recovery was queued for the other channels */
    GError *error;    /* the history's */
} ChannelSender;

void channel_sender_deliver(ChannelSender *sender);
