/* The commands that a message suggests, ready to paste into a shell. `config_path` is NULL if they need no -c. */
#pragma once

#include "alerting/alert.h"

char *advice_next_command(const Alert *alert, const char *config_path);

/* NULL unless the alert is of one column that the target lacks, or of one broken rule. */
char *advice_waive_command(const Alert *alert, const char *config_path);
char *advice_ack_command(const Alert *alert, const char *config_path);
char *advice_list_command(const char *config_path);

/* A command that takes a table and --date, such as `explain`. It is for a page, so it may be of any length. */
char *advice_partition_command(const char *name, const char *table, const char *partition, const char *config_path);
