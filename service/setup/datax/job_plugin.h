/* What a job's reader and writer have in common: the login, and lists of tables. */
#pragma once

#include "service/setup/datax/datax_job.h"

#include <jansson.h>

typedef struct {
    const char *role; /* "reader" or "writer" */
    const char *name; /* such as mysqlreader */
    const json_t *parameter;
} JobPlugin;

/* Registers its password as a secret. */
MUST_CHECK bool job_plugin_open(const json_t *content, const char *role, JobPlugin *plugin, GError **error);

/* The items of a list; a value that is no list counts as its only item. Borrowed, and without blank strings. */
GPtrArray *job_member_items(const json_t *object, const char *name);
GPtrArray *job_member_texts(const json_t *object, const char *name);

/* The objects that hold a jdbcUrl: those of `connection`, else the parameter itself. */
GPtrArray *job_plugin_connections(const JobPlugin *plugin);

/* Adds the login to the job's. */
const JobLogin *job_plugin_login(const JobPlugin *plugin, const json_t *connection, DataxJob *job, GError **error);

/*
 * The connection's tables as SQL, with lists such as a,b and ranges such as t_[00-15] spelt out. Each is taken from
 * `*allowance`; NULL if that runs out.
 */
GPtrArray *job_plugin_tables(const JobPlugin *plugin, const json_t *connection, guint *allowance);

/* The name by which a connection to that URL knows the table. */
char *job_table_on(const JobLogin *login, const char *table);
