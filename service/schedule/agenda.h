/* What a tick has to look at: open signals, set times, deadlines, retries, revisits and rechecks. */
#pragma once

#include "service/schedule/job_batch.h"
#include "service/schedule/rechecks.h"

typedef struct {
    Checker *checker;
    TableSet *tables;
    bool discovered;
    Rechecks rechecks;
    GError *failure; /* the first thing that kept some jobs from being listed, such as Redis being down */
} Agenda;

Agenda *agenda_new(Checker *checker);
void agenda_free(Agenda *agenda);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Agenda, agenda_free)

/* Sorted jobs, each partition once; NULL if the history failed. Whether one is due is decided under its lease. */
GArray *agenda_jobs(Agenda *agenda, GError **error);
