#include "checks/values/geometric_literal.h"

#include "checks/values/coordinate_text.h"

enum { POINT_BYTES = 2 * sizeof(double), BOX_RING_POINTS = 5 };

typedef struct {
    double x;
    double y;
} PlanePoint;

static bool take_point(CoordinateText *text, PlanePoint *point)
{
    if (!coordinate_text_take(text, '(') || !coordinate_text_take_number(text, &point->x))
        return false;
    if (!coordinate_text_take(text, ',') || !coordinate_text_take_number(text, &point->y))
        return false;
    return coordinate_text_take(text, ')');
}

static void add_point(GString *out, PlanePoint point)
{
    wkb_add_coordinate(out, point.x);
    wkb_add_coordinate(out, point.y);
}

/* Of a point, a linestring, or a polygon with one ring. */
static void add_head(GString *out, GeometryType type)
{
    wkb_add_head(out, (GeometryHead){.type = type, .axes = AXES_XY});
    if (type == GEOMETRY_POLYGON)
        wkb_add_integer(out, 1);
}

/* The corners are in the order of PostgreSQL's cast to polygon, and of ST_Envelope(). */
static void add_box_ring(GString *out, PlanePoint a, PlanePoint b)
{
    const PlanePoint low = {.x = a.x < b.x ? a.x : b.x, .y = a.y < b.y ? a.y : b.y};
    const PlanePoint high = {.x = a.x < b.x ? b.x : a.x, .y = a.y < b.y ? b.y : a.y};
    add_point(out, low);
    add_point(out, (PlanePoint){.x = low.x, .y = high.y});
    add_point(out, high);
    add_point(out, (PlanePoint){.x = high.x, .y = low.y});
    add_point(out, low);
}

static bool parse_point_or_box(CoordinateText *text, GString *out)
{
    PlanePoint first;
    PlanePoint second;
    if (!take_point(text, &first))
        return false;
    if (!coordinate_text_take(text, ',')) {
        add_head(out, GEOMETRY_POINT);
        add_point(out, first);
        return true;
    }
    if (!take_point(text, &second))
        return false;
    add_head(out, GEOMETRY_POLYGON);
    wkb_add_integer(out, BOX_RING_POINTS);
    add_box_ring(out, first, second);
    return true;
}

static bool is_ring(const char *points, uint32_t count)
{
    return count > 1 && memcmp(points, points + (size_t)(count - 1) * POINT_BYTES, POINT_BYTES) == 0;
}

/* After the opening bracket. A closed list gets its first point again, unless it ends in it already. */
static bool parse_list(CoordinateText *text, GeometryType type, bool closed, GString *out)
{
    add_head(out, type);
    const size_t count_offset = out->len;
    wkb_add_integer(out, 0);
    PlanePoint first = {0};
    uint32_t count = 0;
    do {
        PlanePoint point;
        if (!take_point(text, &point))
            return false;
        add_point(out, point);
        if (count++ == 0)
            first = point;
    } while (coordinate_text_take(text, ','));
    if (closed && !is_ring(out->str + count_offset + sizeof count, count)) {
        add_point(out, first);
        count++;
    }
    wkb_set_integer(out, count_offset, count);
    return coordinate_text_take(text, closed ? ')' : ']');
}

static bool parse(CoordinateText *text, GeometryType closed, GString *out)
{
    if (coordinate_text_take(text, '['))
        return parse_list(text, GEOMETRY_LINESTRING, false, out);
    CoordinateText inside = *text;
    if (!coordinate_text_take(&inside, '('))
        return false;
    CoordinateText ahead = inside;
    if (!coordinate_text_take(&ahead, '('))
        return parse_point_or_box(text, out);
    *text = inside;
    return parse_list(text, closed, true, out);
}

bool geometric_literal_read(const char *text, size_t length, GeometryType closed, GString *out)
{
    CoordinateText rest = {.at = text, .end = text + length};
    wkb_add_integer(g_string_truncate(out, 0), 0);
    const bool parsed = parse(&rest, closed, out);
    return parsed && coordinate_text_ends(&rest);
}

static PlanePoint point_at(const char *points, uint32_t position)
{
    const char *at = points + (size_t)position * POINT_BYTES;
    const double x = wkb_take_coordinate(&at);
    return (PlanePoint){.x = x, .y = wkb_take_coordinate(&at)};
}

static void append_point(GString *out, PlanePoint point)
{
    coordinate_text_append(g_string_append_c(out, '('), point.x);
    coordinate_text_append(g_string_append_c(out, ','), point.y);
    g_string_append_c(out, ')');
}

static void append_list(GString *out, const char *points, uint32_t count, const char brackets[2])
{
    for (uint32_t i = 0; i < count; i++)
        append_point(g_string_append_c(out, i == 0 ? brackets[0] : ','), point_at(points, i));
    g_string_append_c(out, brackets[1]);
}

static bool append_box(GString *out, const char *points, uint32_t count)
{
    if (count != BOX_RING_POINTS)
        return false;
    const PlanePoint low = point_at(points, 0);
    const PlanePoint high = point_at(points, 2);
    g_autoptr(GString) ring = g_string_new(NULL);
    add_box_ring(ring, high, low);
    append_point(out, high);
    append_point(g_string_append_c(out, ','), low);
    return memcmp(ring->str, points, ring->len) == 0;
}

static bool append_polygon(GString *out, const char *at, const char *type_name)
{
    if (wkb_take_integer(&at) != 1)
        return false;
    const uint32_t count = wkb_take_integer(&at);
    if (g_str_equal(type_name, "box"))
        return append_box(out, at, count);
    if (!g_str_equal(type_name, "polygon") || !is_ring(at, count))
        return false;
    append_list(out, at, is_ring(at, count - 1) ? count : count - 1, "()");
    return true;
}

bool geometric_literal_append(GString *out, const char *geometry, const char *type_name)
{
    const char *at = geometry;
    wkb_take_integer(&at);
    const GeometryHead head = wkb_take_head(&at);
    if (head.axes != AXES_XY)
        return false;
    if (head.type == GEOMETRY_POLYGON)
        return append_polygon(out, at, type_name);
    if (head.type == GEOMETRY_POINT) {
        append_point(out, point_at(at, 0));
        return g_str_equal(type_name, "point");
    }
    if (head.type != GEOMETRY_LINESTRING)
        return false;
    const uint32_t count = wkb_take_integer(&at);
    append_list(out, at, count, "[]");
    return g_str_equal(type_name, "lseg") ? count == 2 : g_str_equal(type_name, "path") && count > 0;
}
