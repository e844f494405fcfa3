/* Trino's SQL for pushdown. */
#pragma once

#include "checks/db/dialect.h"

extern const ChecksumSql trino_checksums;
