/* What the files of the Trino driver and dialect share. */
#pragma once

#include "checks/db/cluster/client.h"
#include "checks/db/cluster/type_name.h"

#include <jansson.h>

extern const Dialect dialect_trino;
extern const ChecksumSql trino_checksums;
extern const NamedType trino_types[];

/* Gets each page of a statement's result. False, with `error` set, cancels the statement. */
typedef bool (*PageSink)(void *context, const json_t *page, GError **error);

/* True only if the server said that the statement finished. */
MUST_CHECK bool trino_run(ClusterClient *client, const GString *statement, PageSink sink, void *context,
                          GError **error);

/* Hands the page's rows to the query's sink. */
MUST_CHECK bool trino_deliver_rows(const DbQuery *query, const json_t *page, GError **error);
