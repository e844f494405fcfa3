/* What the account may do, from SHOW GRANTS. Unlike information_schema, that covers its active roles too. */
#pragma once

#include "checks/db/db.h"

/* From lines such as GRANT SELECT, TRIGGER ON `shop`.* TO …. Other lines are passed over. */
GPtrArray *mysql_grants_parse(const GPtrArray *lines);

/*
 * Whether they prove one of the `privileges` (upper case, ending in NULL) on the table; without a `table`, on the whole
 * schema; without a `schema` either, on all schemas. Grants on columns and on routines prove nothing.
 */
bool mysql_grants_allow(const GPtrArray *grants, const char *const *privileges, const char *schema, const char *table);
