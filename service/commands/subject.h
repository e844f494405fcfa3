/* What a command with TABLE and --date is about. */
#pragma once

#include "service/actions/action_subject.h"
#include "service/commands/command.h"

#define DATE_HELP "2026-12-24, 20261224, 2026-12-24T13, yesterday, today, last-hour, or A..B"

typedef struct {
    Config *config;
    ActionSubject *found; /* owns the next two */
    const TableConfig *table;
    const GArray *partitions; /* Partition; one or more */
    Signals *signals;         /* or NULL */
} Subject;

MUST_CHECK bool subject_require_date(const Invocation *call, GError **error);

/* Without `date_required`, the date is yesterday unless given. It may ask a source for the tables of a glob. */
Subject *subject_load(const Invocation *call, ConfigNeeds needs, bool date_required, GError **error);
void subject_free(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_free)
