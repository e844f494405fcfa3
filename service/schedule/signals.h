/* Signals and verdicts in Redis. Thread-safe. Every failure is ERROR_UNREACHABLE, and never "no signal". */
#pragma once

#include "checks/model/signal.h"
#include "service/config/config.h"
#include "service/history/partitions.h"

typedef struct Signals Signals;

/* Connects to nothing yet. NULL if the config has no `signals`. */
Signals *signals_new(const Config *config);
void signals_free(Signals *signals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signals, signals_free)

/* Whether Redis answers, and lets this account read a signal. */
MUST_CHECK bool signals_check(Signals *signals, GError **error);

char *signals_key(const Signals *signals, const char *table, Partition partition);

/* Whether a sync has set it, and nobody has stamped it yet. */
bool signal_is_unseen(const Signal *signal);

/* On first sight, atomically stamps the signal and deletes the verdict of the sync before it. */
MUST_CHECK bool signals_read(Signals *signals, const char *table, Partition partition, Signal *signal, GError **error);

/* Reads `count` in one round trip, and writes nothing: a signal that nobody has seen yet comes with no sync id. */
MUST_CHECK bool signals_peek(Signals *signals, const TablePartition *partitions, size_t count, Signal *found,
                             GError **error);

/* Sets a stamped signal, and deletes the verdict. */
MUST_CHECK bool signals_write(Signals *signals, const char *table, Partition partition, const Signal *signal,
                              GError **error);

typedef struct {
    const Signal *signal; /* what the verdict rests on; NULL for a table that has no signals */
    const char *verdict;  /* JSON; NULL for none */
    bool settle;          /* mark the signal, so that ticks pass over it, and let it expire unless it is `running` */
} Publication;

/* Does nothing if another sync has signalled since. */
MUST_CHECK bool signals_publish(Signals *signals, const char *table, Partition partition,
                                const Publication *publication, GError **error);

typedef struct {
    char *table;
    Partition partition;
} Signalled;

/* Signalled: every key whose signal is not settled. One may come twice. */
GArray *signals_list_open(Signals *signals, GError **error);
