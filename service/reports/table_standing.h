/* What the config and the history know of the table that a person names. */
#pragma once

#include "service/config/tables.h"
#include "service/history/store.h"

/* With neither `table` nor `broken`, it has left the config. */
typedef struct {
    char *id;                  /* as the config or the history spells it */
    const TableConfig *table;  /* or NULL */
    const BrokenEntry *broken; /* the mistake that stops it, or NULL */
    TableSet *set;             /* that holds `table` */
} TableStanding;

/*
 * Takes the id in any letter case. A glob gives only the tables that the history knows, since no source is asked.
 * ERROR_USAGE if there is no such table; the message suggests the nearest.
 */
TableStanding *table_standing_find(const Config *config, Store *store, const char *id, GError **error);
void table_standing_free(TableStanding *standing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableStanding, table_standing_free)

/* The settings that say what is masked, which a broken entry still has. NULL if it has left the config. */
const TableSpec *table_standing_masks(const TableStanding *standing);
