/* Shards that no glob picks, as order_0 to order_15 beside order_item_0, are read through a query. */
#pragma once

#include "service/setup/datax/job_connections.h"

/* Moves the job's tables and filter into its `query`, if it needs that and all of the tables are on one connection. */
void job_unite_shards(DataxJob *job, JobConnections *connections);
