/*
 * Well-known binary, and the normal form of a geometry that is built on it: a 32-bit SRID, then ISO WKB, all
 * little-endian, with no -0 and only one NaN. That is also how MySQL stores one.
 */
#pragma once

#include "checks/values/bytes.h"

#include <stdbool.h>

enum { MAX_GEOMETRY_DEPTH = 100 };

/* WKB's own numbers. */
typedef enum {
    GEOMETRY_NONE = 0,
    GEOMETRY_POINT = 1,
    GEOMETRY_LINESTRING = 2,
    GEOMETRY_POLYGON = 3,
    GEOMETRY_MULTIPOINT = 4,
    GEOMETRY_MULTILINESTRING = 5,
    GEOMETRY_MULTIPOLYGON = 6,
    GEOMETRY_COLLECTION = 7,
    GEOMETRY_CIRCULARSTRING = 8,
    GEOMETRY_COMPOUNDCURVE = 9,
    GEOMETRY_CURVEPOLYGON = 10,
    GEOMETRY_MULTICURVE = 11,
    GEOMETRY_MULTISURFACE = 12,
    GEOMETRY_POLYHEDRALSURFACE = 15,
    GEOMETRY_TIN = 16,
    GEOMETRY_TRIANGLE = 17,
    GEOMETRY_TYPES
} GeometryType;

/* The thousands of an ISO type number: a bit for Z, and one for M. */
typedef enum { AXES_XY, AXES_XYZ, AXES_XYM, AXES_XYZM, AXES_KINDS } GeometryAxes;

/* What follows the head: one point, or a count and that many points, rings or geometries. A ring is as BODY_POINTS. */
typedef enum { BODY_POINT, BODY_POINTS, BODY_RINGS, BODY_PARTS } GeometryBody;

typedef struct {
    const char *name; /* in WKT */
    GeometryBody body;
    GeometryType usual_part; /* WKT does not name a part of this type */
    bool has_other_parts;
} GeometryLayout;

typedef struct {
    GeometryType type;
    GeometryAxes axes;
} GeometryHead;

/* NULL if no type has that number. */
const GeometryLayout *geometry_layout(uint32_t type);

/* Z, M, ZM, or the empty string. */
const char *geometry_axes_name(GeometryAxes axes);

static inline size_t geometry_axis_count(GeometryAxes axes)
{
    return 2 + (size_t)(axes != AXES_XY) + (size_t)(axes == AXES_XYZM);
}

/* Puts the normal form of WKB, PostGIS's EWKB or MySQL's stored bytes in `out`. False for any other bytes. */
bool wkb_read(const char *data, size_t length, GString *out);

/* Appends a normal form as EWKB, which without an SRID, Z or M is plain WKB. */
void wkb_append_extended(GString *out, const char *geometry, size_t length);

/* For building a normal form. An integer is an SRID or a count. */
void wkb_add_head(GString *out, GeometryHead head);
void wkb_add_integer(GString *out, uint32_t integer);
void wkb_set_integer(GString *out, size_t offset, uint32_t integer);
void wkb_add_coordinate(GString *out, double coordinate);

/* For walking one. Each moves past what it gives, and checks nothing. */
GeometryHead wkb_take_head(const char **at);
uint32_t wkb_take_integer(const char **at);
double wkb_take_coordinate(const char **at);

/* Whether the point at `at` is empty, which WKB writes as NaN on every axis. */
bool wkb_is_empty_point(const char *at, GeometryAxes axes);
