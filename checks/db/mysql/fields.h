/* The columns of a MySQL result. */
#pragma once

#include "checks/db/type.h"

#include <mysql.h>

DbColumn *mysql_field_column(const MYSQL_FIELD *field);
