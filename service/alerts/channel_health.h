/* What follows from an attempt to send: back-off, and telling the other channels. */
#pragma once

#include "service/alerts/channel_sender.h"
#include "service/history/outbox.h"

/* Each returns false, and sets the sender's `error`, if the history fails. */
bool channel_record_success(ChannelSender *sender, const OutboxBatch *batch);
bool channel_record_failure(ChannelSender *sender, SendOutcome outcome, const char *why);
