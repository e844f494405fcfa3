/*
 * Ranges and multiranges, spelled as PostgreSQL spells them: [1,5), empty, {[1,5),[7,)}. A range type has one member,
 * named "bound". A multirange type has one named "range".
 */
#pragma once

#include "checks/values/notation.h"

extern const NotationReader range_reader;

/* Whether the bounds have a time of day and a date, so that their text depends on the connection's zone. */
bool range_depends_on_zone(const DbType *type);
