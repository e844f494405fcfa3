/* Spark's and Hive's SQL for pushdown. */
#pragma once

#include "checks/db/dialect.h"

extern const ChecksumSql spark_checksums;
extern const ChecksumSql hive_checksums;
