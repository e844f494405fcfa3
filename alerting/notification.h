/* The rules for what one channel should hear next of one incident. They touch no database and no clock. */
#pragma once

#include "alerting/channel.h"
#include "alerting/incident.h"

/* What the channel has been told of the incident. All zero if nothing. */
typedef struct {
    Severity severity;   /* of its latest alert; SEVERITY_NONE if that was an EVENT_RESOLVED */
    Problem problem;     /* of its latest alert */
    int64_t revision;    /* likewise */
    Severity firing;     /* as `severity`, but leaving out alerts that were given up or dropped */
    bool queued;         /* its latest alert still waits */
    int64_t finished_at; /* when an alert last left the queue; 0 if that is not known */
    bool knows_matter;   /* the incident recurs, and the channel was told when the fault began */
} NotificationState;

/* How bad the incident is for the channel: SEVERITY_NONE if it is outside its filters, or below its severity. */
typedef struct {
    Severity actual;
    Severity unsilenced; /* counting only what no silence covers */
} RoutedSeverity;

/* EVENTS if there is nothing to say. */
AlertEvent notification_next_event(const Incident *incident, RoutedSeverity routed, const Channel *channel,
                                   const NotificationState *state, int64_t now);

/* When the channel is next due a reminder; 0 for never. */
int64_t notification_reminder_at(const Incident *incident, RoutedSeverity routed, const Channel *channel,
                                 const NotificationState *state, int64_t now);
