#include "checks/values/wkb.h"

#include <math.h>

enum { BIG_ENDIAN_MARK = 0, LITTLE_ENDIAN_MARK = 1, ISO_AXES_STEP = 1000 };

/* EWKB has flags in the type number, where ISO has thousands. */
#define EWKB_Z 0x80000000U
#define EWKB_M 0x40000000U
#define EWKB_SRID 0x20000000U

static const GeometryLayout layouts[GEOMETRY_TYPES] = {
    [GEOMETRY_POINT] = {.name = "POINT", .body = BODY_POINT},
    [GEOMETRY_LINESTRING] = {.name = "LINESTRING", .body = BODY_POINTS},
    [GEOMETRY_POLYGON] = {.name = "POLYGON", .body = BODY_RINGS},
    [GEOMETRY_MULTIPOINT] = {.name = "MULTIPOINT", .body = BODY_PARTS, .usual_part = GEOMETRY_POINT},
    [GEOMETRY_MULTILINESTRING] = {.name = "MULTILINESTRING", .body = BODY_PARTS, .usual_part = GEOMETRY_LINESTRING},
    [GEOMETRY_MULTIPOLYGON] = {.name = "MULTIPOLYGON", .body = BODY_PARTS, .usual_part = GEOMETRY_POLYGON},
    [GEOMETRY_COLLECTION] = {.name = "GEOMETRYCOLLECTION", .body = BODY_PARTS, .has_other_parts = true},
    [GEOMETRY_CIRCULARSTRING] = {.name = "CIRCULARSTRING", .body = BODY_POINTS},
    [GEOMETRY_COMPOUNDCURVE] = {.name = "COMPOUNDCURVE",
                                .body = BODY_PARTS,
                                .usual_part = GEOMETRY_LINESTRING,
                                .has_other_parts = true},
    [GEOMETRY_CURVEPOLYGON] = {.name = "CURVEPOLYGON",
                               .body = BODY_PARTS,
                               .usual_part = GEOMETRY_LINESTRING,
                               .has_other_parts = true},
    [GEOMETRY_MULTICURVE] = {.name = "MULTICURVE",
                             .body = BODY_PARTS,
                             .usual_part = GEOMETRY_LINESTRING,
                             .has_other_parts = true},
    [GEOMETRY_MULTISURFACE] = {.name = "MULTISURFACE",
                               .body = BODY_PARTS,
                               .usual_part = GEOMETRY_POLYGON,
                               .has_other_parts = true},
    [GEOMETRY_POLYHEDRALSURFACE] = {.name = "POLYHEDRALSURFACE", .body = BODY_PARTS, .usual_part = GEOMETRY_POLYGON},
    [GEOMETRY_TIN] = {.name = "TIN", .body = BODY_PARTS, .usual_part = GEOMETRY_TRIANGLE},
    [GEOMETRY_TRIANGLE] = {.name = "TRIANGLE", .body = BODY_RINGS},
};

const GeometryLayout *geometry_layout(uint32_t type)
{
    return type < GEOMETRY_TYPES && layouts[type].name != NULL ? &layouts[type] : NULL;
}

const char *geometry_axes_name(GeometryAxes axes)
{
    static const char *const names[] = {[AXES_XY] = "", [AXES_XYZ] = "Z", [AXES_XYM] = "M", [AXES_XYZM] = "ZM"};
    return names[axes];
}

void wkb_add_integer(GString *out, uint32_t integer)
{
    integer = GUINT32_TO_LE(integer);
    bytes_add(out, &integer, sizeof integer);
}

void wkb_set_integer(GString *out, size_t offset, uint32_t integer)
{
    integer = GUINT32_TO_LE(integer);
    memcpy(out->str + offset, &integer, sizeof integer);
}

static void add_type_number(GString *out, uint32_t number)
{
    bytes_add(out, &(char){LITTLE_ENDIAN_MARK}, 1);
    wkb_add_integer(out, number);
}

void wkb_add_head(GString *out, GeometryHead head)
{
    add_type_number(out, head.axes * ISO_AXES_STEP + head.type);
}

void wkb_add_coordinate(GString *out, double coordinate)
{
    const double normal = isnan(coordinate) ? NAN : coordinate == 0 ? 0 : coordinate;
    uint64_t bits = 0;
    memcpy(&bits, &normal, sizeof bits);
    bits = GUINT64_TO_LE(bits);
    bytes_add(out, &bits, sizeof bits);
}

static uint32_t take_integer(const char **at, bool big_endian)
{
    uint32_t integer = 0;
    memcpy(&integer, *at, sizeof integer);
    *at += sizeof integer;
    return big_endian ? GUINT32_FROM_BE(integer) : GUINT32_FROM_LE(integer);
}

static double take_coordinate(const char **at, bool big_endian)
{
    uint64_t bits = 0;
    memcpy(&bits, *at, sizeof bits);
    *at += sizeof bits;
    bits = big_endian ? GUINT64_FROM_BE(bits) : GUINT64_FROM_LE(bits);
    double coordinate = 0;
    memcpy(&coordinate, &bits, sizeof coordinate);
    return coordinate;
}

uint32_t wkb_take_integer(const char **at)
{
    return take_integer(at, false);
}

double wkb_take_coordinate(const char **at)
{
    return take_coordinate(at, false);
}

GeometryHead wkb_take_head(const char **at)
{
    (*at)++;
    const uint32_t number = wkb_take_integer(at);
    return (GeometryHead){.type = number % ISO_AXES_STEP, .axes = number / ISO_AXES_STEP};
}

bool wkb_is_empty_point(const char *at, GeometryAxes axes)
{
    for (size_t axis = 0; axis < geometry_axis_count(axes); axis++)
        if (!isnan(wkb_take_coordinate(&at)))
            return false;
    return true;
}

/* Checks any dialect of WKB, and copies it as ISO WKB or as EWKB. */
typedef struct {
    const char *at;
    const char *end;
    GString *out;
    bool writes_extended;
    bool big_endian;   /* of the last head */
    GeometryAxes axes; /* of the outermost geometry, which its parts share */
    uint32_t srid;
} WkbCopy;

static bool read_integer(WkbCopy *copy, uint32_t *integer)
{
    if ((size_t)(copy->end - copy->at) < sizeof *integer)
        return false;
    *integer = take_integer(&copy->at, copy->big_endian);
    return true;
}

static bool read_head(WkbCopy *copy, bool outermost, GeometryHead *head)
{
    if (copy->at == copy->end || (uint8_t)*copy->at > LITTLE_ENDIAN_MARK)
        return false;
    copy->big_endian = *copy->at++ == BIG_ENDIAN_MARK;
    uint32_t flagged = 0;
    if (!read_integer(copy, &flagged))
        return false;
    const uint32_t number = flagged & ~(EWKB_Z | EWKB_M | EWKB_SRID);
    if (number / ISO_AXES_STEP >= AXES_KINDS || geometry_layout(number % ISO_AXES_STEP) == NULL)
        return false;
    const uint32_t axes = (flagged & EWKB_Z ? AXES_XYZ : 0U) | (flagged & EWKB_M ? AXES_XYM : 0U);
    *head = (GeometryHead){.type = number % ISO_AXES_STEP, .axes = number / ISO_AXES_STEP | axes};
    if (!outermost)
        return head->axes == copy->axes && !(flagged & EWKB_SRID);
    copy->axes = head->axes;
    if (!(flagged & EWKB_SRID))
        return true;
    if (copy->srid != 0)
        return false;
    return read_integer(copy, &copy->srid);
}

static void add_extended_head(GString *out, GeometryHead head, uint32_t srid)
{
    add_type_number(out, head.type | (head.axes & AXES_XYZ ? EWKB_Z : 0) | (head.axes & AXES_XYM ? EWKB_M : 0) |
                             (srid != 0 ? EWKB_SRID : 0));
    if (srid != 0)
        wkb_add_integer(out, srid);
}

static bool copy_points(WkbCopy *copy, uint32_t count)
{
    const uint64_t coordinates = (uint64_t)count * geometry_axis_count(copy->axes);
    if (coordinates > (size_t)(copy->end - copy->at) / sizeof(double))
        return false;
    for (uint64_t i = 0; i < coordinates; i++)
        wkb_add_coordinate(copy->out, take_coordinate(&copy->at, copy->big_endian));
    return true;
}

static bool copy_geometry(WkbCopy *copy, const GeometryLayout *whole, int depth);

static bool copy_body(WkbCopy *copy, const GeometryLayout *layout, int depth)
{
    if (layout->body == BODY_POINT)
        return copy_points(copy, 1);
    uint32_t count = 0;
    if (!read_integer(copy, &count))
        return false;
    wkb_add_integer(copy->out, count);
    if (layout->body == BODY_POINTS)
        return copy_points(copy, count);
    bool ok = true;
    for (uint32_t i = 0; i < count && ok; i++)
        ok = layout->body == BODY_RINGS ? copy_body(copy, &layouts[GEOMETRY_LINESTRING], depth)
                                        : copy_geometry(copy, layout, depth + 1);
    return ok;
}

/* `whole` is what it is a part of, or NULL. */
static bool copy_geometry(WkbCopy *copy, const GeometryLayout *whole, int depth)
{
    GeometryHead head;
    if (depth > MAX_GEOMETRY_DEPTH || !read_head(copy, whole == NULL, &head))
        return false;
    if (whole != NULL && !whole->has_other_parts && head.type != whole->usual_part)
        return false;
    if (copy->writes_extended)
        add_extended_head(copy->out, head, whole == NULL ? copy->srid : 0);
    else
        wkb_add_head(copy->out, head);
    return copy_body(copy, &layouts[head.type], depth);
}

static bool normalize(WkbCopy copy)
{
    wkb_add_integer(g_string_truncate(copy.out, 0), 0);
    const bool copied = copy_geometry(&copy, NULL, 1);
    wkb_set_integer(copy.out, 0, copy.srid);
    return copied && copy.at == copy.end;
}

/* Only a big-endian point begins as stored bytes do, and it has another length. */
bool wkb_read(const char *data, size_t length, GString *out)
{
    const WkbCopy bare = {.at = data, .end = data + length, .out = out};
    if (length > sizeof bare.srid && data[sizeof bare.srid] == LITTLE_ENDIAN_MARK) {
        WkbCopy stored = bare;
        stored.srid = wkb_take_integer(&stored.at);
        if (normalize(stored))
            return true;
    }
    return normalize(bare);
}

void wkb_append_extended(GString *out, const char *geometry, size_t length)
{
    WkbCopy copy = {.at = geometry, .end = geometry + length, .out = out, .writes_extended = true};
    copy.srid = wkb_take_integer(&copy.at);
    copy_geometry(&copy, NULL, 1);
}
