/*
 * COPY and DECLARE take their snapshot before their locks, so after waiting for a TRUNCATE and reload they would see
 * no rows. A statement before them, in the same transaction, must do that waiting.
 */
#pragma once

/* Locks all that `select` reads, views' tables and partitions too, and gives no rows. It has the same parameters. */
char *postgresql_locking_statement(const char *select);
