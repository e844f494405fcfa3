/* ODBC connection strings: Keyword=value;Keyword={a value with ; or }} in it} */
#pragma once

#include "checks/db/db.h"
#include "checks/db/odbc/session.h"

/* Checks a connection string's form, and registers its secrets. */
MUST_CHECK bool odbc_check_string(const char *text, GError **error);

/* The string to connect with, and what we know of the driver that it names. */
char *odbc_complete_string(const char *text, const ConnectionSpec *spec, const OdbcQuirks **quirks, GError **error);

/* Driver.server_address, from the string or its data source. NULL if neither names a server that we can tell. */
char *odbc_server_address(const char *text);

/* The host and port as they are written there; each starts as NULL, and may stay so. False if there is no host. */
bool odbc_find_server(const char *text, char **host, char **port);

/* For people: the string with *** for each value that is not known to be harmless. */
char *odbc_string_without_secrets(const char *text);
