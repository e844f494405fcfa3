/* Interprets HiveServer2's replies. These functions do no I/O. */
#pragma once

#include "checks/db/cluster/type_name.h"
#include "checks/db/db.h"
#include "checks/db/hive/thrift.h"

extern const NamedType spark_types[];
extern const NamedType hive_types[];

/* The TStatus that begins every reply. */
MUST_CHECK bool hive_check_status(Thrift reply, GError **error);

/* A TGetOperationStatusResp. Fails if the operation ended in any way but by finishing. */
MUST_CHECK bool hive_check_progress(Thrift reply, bool *finished, GError **error);

/* Hands the rows of a TFetchResultsResp to the query's sink, and counts them. Columns past its width are dropped. */
MUST_CHECK bool hive_deliver_rows(Thrift reply, const DbQuery *query, size_t *count, GError **error);

/* Adds a DbColumn for each column of a TGetResultSetMetadataResp, which says nothing of a nested type's members. */
MUST_CHECK bool hive_read_columns(Thrift reply, GPtrArray *columns, GError **error);
