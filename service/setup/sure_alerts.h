/* What a check will alert on whatever the rows hold, such as a column that the target lacks. */
#pragma once

#include "checks/model/request.h"

/* Compares the definitions, and adds a string for each such finding. `waivers` are those of all tables, or NULL. */
void sure_alerts_warn(const CheckRequest *request, const GPtrArray *waivers, GPtrArray *warnings);
