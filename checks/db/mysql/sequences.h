/* AUTO_INCREMENT, and MariaDB's sequences. */
#pragma once

#include "checks/db/object_catalog.h"

/* `schema` is a literal. */
MUST_CHECK bool mysql_list_sequences(Db *db, const char *schema, ObjectCatalog *catalog, GError **error);

/* For ObjectReader. */
MUST_CHECK bool mysql_read_sequence(Db *db, const DbObject *sequence, SequenceState *state, GError **error);
char *mysql_restart_sequence(const ObjectCatalog *catalog, const DbObject *sequence, const SequenceRestart *restart);
