#include "alerting/notification.h"

int64_t notification_reminder_at(const Incident *incident, RoutedSeverity routed, const Channel *channel,
                                 const NotificationState *state, int64_t now)
{
    if (channel->repeat == 0 || state->severity == SEVERITY_NONE || routed.unsilenced == SEVERITY_NONE)
        return 0;
    const bool urgent = routed.unsilenced == SEVERITY_CRITICAL && incident->acknowledged_at == 0;
    if (!urgent && !channel->type->needs_renewal)
        return 0;
    if (state->queued || (incident->recurs_later && !channel->type->needs_renewal))
        return now + channel->repeat;
    return state->finished_at != 0 ? state->finished_at + channel->repeat : now;
}

AlertEvent notification_next_event(const Incident *incident, RoutedSeverity routed, const Channel *channel,
                                   const NotificationState *state, int64_t now)
{
    if (routed.actual == SEVERITY_NONE)
        return state->severity != SEVERITY_NONE ? EVENT_RESOLVED : EVENTS;
    if (routed.unsilenced == SEVERITY_NONE)
        return EVENTS;
    if (state->severity == SEVERITY_NONE)
        return EVENT_OPENED;

    /* At the same severity, wrong data is worse than a late sync or a check that failed, and so is more of it. */
    const bool problem_changed = incident->problem != state->problem;
    const bool found_wrong_data =
        incident->problem == PROBLEM_DATA && (problem_changed || incident->revision > state->revision);
    if (routed.unsilenced > state->severity || (found_wrong_data && routed.unsilenced == state->severity))
        return EVENT_WORSENED;
    if (routed.actual < state->severity || problem_changed)
        return EVENT_UPDATED;
    const int64_t due = notification_reminder_at(incident, routed, channel, state, now);
    return due != 0 && due <= now ? EVENT_REMINDER : EVENTS;
}
