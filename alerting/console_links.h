/* The addresses of the console's pages. `base` is a URL or a path, with no slash at its end; it may be empty. */
#pragma once

#include "alerting/alert.h"

char *console_link_table(const char *base, const char *table);
char *console_link_partition(const char *base, const char *table, const char *partition);
char *console_link_incident(const char *base, const char *id);

/* The rest give NULL if `base` is NULL. */
char *console_link_incidents(const char *base);

/* A result's page is its partition's, or with no partition its table's. */
char *console_link_result(const char *base, const TableResult *result);

/* The page that says most about the alert: its table's, else its incident's, else the first page. */
char *console_link_alert(const char *base, const Alert *alert);
