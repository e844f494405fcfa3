/* The error numbers of MySQL and MariaDB. Unlike the messages, they do not depend on the server's language. */
#pragma once

#include <stdbool.h>

bool mysql_is_access_denied(unsigned code);
