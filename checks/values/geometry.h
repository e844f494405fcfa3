/* Geometries, by their coordinates. */
#pragma once

#include "checks/values/notation.h"

/* For a geometry against any other column. A canonical value is the normal form of wkb.h. */
extern const NotationReader geometry_reader;

/*
 * For two of PostgreSQL's geometric columns of one sort, which are compared by their text: WKT does not tell a closed
 * path from an open one that ends where it began.
 */
extern const NotationReader geometric_text_reader;

/* Whether one side's type keeps an SRID and the other's cannot, so that it is not compared. */
bool geometry_ignores_srid(const Comparison *comparison);
