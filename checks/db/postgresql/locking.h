/*
 * COPY and DECLARE take their snapshot before their locks, so after waiting for a TRUNCATE and reload they would see
 * no rows. A statement before them, in the same transaction, must do that waiting.
 */
#pragma once

/*
 * A statement that locks every table that `select` reads, also through views and partitions, and returns no rows. It
 * takes the same parameters.
 */
char *postgresql_locking_statement(const char *select);
