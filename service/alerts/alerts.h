/*
 * What the rest of the program asks of alerts. Nothing is kept in memory: incidents, silences and the outbox are in
 * the history, so any thread, process or host may make any of these calls at any time.
 */
#pragma once

#include "service/alerts/deliver.h"
#include "service/alerts/incident_updates.h"
