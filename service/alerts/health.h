/* What follows from an attempt to send: back-off, and telling the other channels. */
#pragma once

#include "service/alerts/channel_sender.h"
#include "service/history/outbox.h"

MUST_CHECK bool health_record_success(ChannelSender *sender, const OutboxBatch *batch);
MUST_CHECK bool health_record_failure(ChannelSender *sender, const OutboxBatch *batch, SendOutcome outcome,
                                      const char *why);
