/* What a tick has to look at: open signals, set times, deadlines, retries and revisits. */
#pragma once

#include "service/schedule/checker.h"

typedef struct {
    Checker *checker;
    TableSet *tables;
    bool discovered;
    GError *trouble; /* the first thing that kept the agenda from being whole, such as Redis being down */
} Agenda;

Agenda *agenda_new(Checker *checker);
void agenda_free(Agenda *agenda);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Agenda, agenda_free)

/* Sorted jobs, each partition once. Whether one is really due is decided under its lease. NULL if the history failed.
 */
GArray *agenda_jobs(Agenda *agenda, GError **error);
