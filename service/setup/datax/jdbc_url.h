/* A JDBC URL, as a URL of odsrecon's. */
#pragma once

#include "common/error.h"

/* Whose SQL a job's text is in. */
typedef enum { FLAVOR_MYSQL, FLAVOR_POSTGRESQL, FLAVOR_ORACLE, FLAVOR_SQLSERVER, FLAVOR_OTHER } SqlFlavor;

typedef struct {
    char *url;           /* with no password. A variable that the job leaves open stands in it as ${NAME} */
    char *server;        /* the same for all URLs of one host and port */
    char *database;      /* may be empty */
    char *schema;        /* that the URL selects, or NULL */
    char *password;      /* that stood in the JDBC URL, or NULL */
    const char *dialect; /* static, or NULL */
    SqlFlavor flavor;
} JdbcUrl;

/*
 * `user` and `database` may be NULL, and win over the URL's own. Options are dropped, except for those that a login
 * needs. No error quotes the URL past its scheme.
 */
JdbcUrl *jdbc_url_parse(const char *text, const char *user, const char *database, GError **error);
void jdbc_url_free(JdbcUrl *url);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JdbcUrl, jdbc_url_free)
