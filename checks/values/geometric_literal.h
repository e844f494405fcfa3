/*
 * PostgreSQL's own text for its geometric types, to and from the normal form of wkb.h:
 *
 *     (1,2)                point            POINT(1 2)
 *     [(1,2),(3,4)]        lseg, open path  LINESTRING(1 2,3 4)
 *     ((1,2),(3,4),(5,0))  closed path      LINESTRING(1 2,3 4,5 0,1 2)
 *     ((1,2),(3,4),(5,0))  polygon          POLYGON((1 2,3 4,5 0,1 2))
 *     (3,4),(1,2)          box              POLYGON((1 2,1 4,3 4,3 2,1 2))
 */
#pragma once

#include "checks/values/wkb.h"

/* Puts the normal form in `out`. `closed` is the type that a list in parentheses has: a linestring or a polygon. */
bool geometric_literal_read(const char *text, size_t length, GeometryType closed, GString *out);

/* Appends a normal form, less its SRID, as a value of the type of that name. False if the type has no such value. */
bool geometric_literal_append(GString *out, const char *geometry, const char *type_name);
