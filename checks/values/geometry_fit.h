/* Whether a column would store a geometry unchanged. Each takes the normal form of wkb.h. */
#pragma once

#include "checks/db/type.h"

/* Whether a MySQL column is declared for a geometry of this type. */
bool geometry_suits_mysql_column(const char *geometry, const DbType *type);

/* Whether every version of MySQL takes it: flat, finite and with no curve, open ring or empty part. */
bool geometry_is_valid_in_mysql(const char *geometry);

bool geometry_fits_postgis(const char *geometry, const DbType *type);
