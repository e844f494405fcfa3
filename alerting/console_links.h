/* The addresses of the console's pages. `base` is a URL or a path, with no slash at its end; it may be empty. */
#pragma once

char *console_link_table(const char *base, const char *table);
char *console_link_partition(const char *base, const char *table, const char *partition);
char *console_link_incident(const char *base, const char *id);
