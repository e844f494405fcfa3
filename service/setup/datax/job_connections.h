/* The connections that jobs name: each once, with a name, a variable for its password, and whether it answers. */
#pragma once

#include "service/setup/datax/datax.h"
#include "service/setup/datax/datax_job.h"
#include "service/setup/init_request.h"

typedef struct JobConnections JobConnections;

/* Tries each once. The request and the jobs must outlive the result. */
JobConnections *job_connections_open(const DataxRequest *request, const GPtrArray *jobs, GError **error);
void job_connections_free(JobConnections *connections);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobConnections, job_connections_free)

/* InitConnection; borrowed. One that did not answer has a `comment` that says why. */
GArray *job_connections_list(const JobConnections *connections);

/* Its place in that list. */
guint job_connection_index(const JobConnections *connections, const JobTable *table);
const InitConnection *job_connection_of(const JobConnections *connections, const JobTable *table);

/* NULL if it did not answer. */
DbPool *job_connection_pool(JobConnections *connections, const JobTable *table);
