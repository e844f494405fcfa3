/* Well-known text, to and from the normal form of wkb.h. */
#pragma once

#include "checks/values/wkb.h"

/* Puts the normal form of WKT or PostGIS's EWKT in `out`. False for any other text. */
bool wkt_read(const char *text, size_t length, GString *out);

/* Appends POINT(1 2) or POINT Z (1 2 3), after SRID=4326; unless the SRID is 0. */
void wkt_append(GString *out, const char *geometry);

/* Whether a name, such as POINT or PointZ, is that of a type, and which. MySQL's GEOMCOLLECTION is one. */
bool wkt_find_type(const char *name, size_t length, GeometryHead *head);
