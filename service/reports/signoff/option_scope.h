/* What a diff's options leave out or let pass. */
#pragma once

#include "service/reports/signoff/provenance.h"

/* {limits, allowances, strict, exact_schema}, for scope.html. The first two are lists of {text, option, value}. */
json_t *option_scope_values(const TableSpec *spec, const Provenance *provenance);
