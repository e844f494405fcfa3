#include "checks/values/wkt.h"

#include "checks/values/coordinate_text.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    CoordinateText text;
    GString *out;
    GeometryAxes axes; /* of the geometry and all its parts */
} WktParser;

static bool is_name(const char *text, size_t length, const char *name)
{
    return length == strlen(name) && g_ascii_strncasecmp(text, name, length) == 0;
}

static GeometryType type_named(const char *name, size_t length)
{
    for (GeometryType type = GEOMETRY_POINT; type < GEOMETRY_TYPES; type++)
        if (geometry_layout(type) != NULL && is_name(name, length, geometry_layout(type)->name))
            return type;
    return is_name(name, length, "GEOMCOLLECTION") ? GEOMETRY_COLLECTION : GEOMETRY_NONE;
}

bool wkt_find_type(const char *name, size_t length, GeometryHead *head)
{
    for (GeometryAxes axes = AXES_XY; axes < AXES_KINDS; axes++) {
        const size_t suffix = strlen(geometry_axes_name(axes));
        if (length <= suffix || !is_name(name + length - suffix, suffix, geometry_axes_name(axes)))
            continue;
        *head = (GeometryHead){.type = type_named(name, length - suffix), .axes = axes};
        if (head->type != GEOMETRY_NONE)
            return true;
    }
    return false;
}

/* Reading */

/* POINT, POINTM or POINT M. It takes nothing unless it finds one. */
static bool take_head(CoordinateText *text, GeometryHead *head)
{
    CoordinateText rest = *text;
    const CoordinateText name = coordinate_text_take_letters(&rest);
    if (!wkt_find_type(name.at, (size_t)(name.end - name.at), head))
        return false;
    for (GeometryAxes axes = AXES_XYZ; axes < AXES_KINDS && head->axes == AXES_XY; axes++)
        if (coordinate_text_take_word(&rest, geometry_axes_name(axes)))
            head->axes = axes;
    *text = rest;
    return true;
}

static bool parse_point(WktParser *parser)
{
    for (size_t axis = 0; axis < geometry_axis_count(parser->axes); axis++) {
        double coordinate = 0;
        if (!coordinate_text_take_number(&parser->text, &coordinate))
            return false;
        wkb_add_coordinate(parser->out, coordinate);
    }
    return true;
}

/* A point of a MULTIPOINT may go without its parentheses. */
static bool parse_point_body(WktParser *parser, bool may_be_bare)
{
    if (coordinate_text_take_word(&parser->text, "EMPTY")) {
        for (size_t axis = 0; axis < geometry_axis_count(parser->axes); axis++)
            wkb_add_coordinate(parser->out, NAN);
        return true;
    }
    const bool enclosed = coordinate_text_take(&parser->text, '(');
    if (!enclosed && !may_be_bare)
        return false;
    if (!parse_point(parser))
        return false;
    return !enclosed || coordinate_text_take(&parser->text, ')');
}

static bool parse_geometry(WktParser *parser, const GeometryLayout *whole, int depth);

static bool parse_list(WktParser *parser, const GeometryLayout *layout, int depth)
{
    const size_t count_offset = parser->out->len;
    wkb_add_integer(parser->out, 0);
    if (coordinate_text_take_word(&parser->text, "EMPTY"))
        return true;
    if (!coordinate_text_take(&parser->text, '('))
        return false;
    if (layout == geometry_layout(GEOMETRY_COLLECTION) && coordinate_text_take(&parser->text, ')'))
        return true; /* as MySQL 5.7 writes an empty one */
    uint32_t count = 0;
    do {
        const bool parsed = layout->body == BODY_POINTS ? parse_point(parser)
                            : layout->body == BODY_RINGS
                                ? parse_list(parser, geometry_layout(GEOMETRY_LINESTRING), depth)
                                : parse_geometry(parser, layout, depth + 1);
        if (!parsed)
            return false;
        count++;
    } while (coordinate_text_take(&parser->text, ','));
    wkb_set_integer(parser->out, count_offset, count);
    return coordinate_text_take(&parser->text, ')');
}

/* `whole` is what it is a part of, or NULL. */
static bool parse_geometry(WktParser *parser, const GeometryLayout *whole, int depth)
{
    GeometryHead head;
    const bool named = (whole == NULL || whole->has_other_parts) && take_head(&parser->text, &head);
    if (!named)
        head = (GeometryHead){.type = whole != NULL ? whole->usual_part : GEOMETRY_NONE, .axes = AXES_XY};
    if (depth > MAX_GEOMETRY_DEPTH || head.type == GEOMETRY_NONE || (head.axes != AXES_XY && head.axes != parser->axes))
        return false;
    wkb_add_head(parser->out, (GeometryHead){.type = head.type, .axes = parser->axes});
    return head.type == GEOMETRY_POINT ? parse_point_body(parser, !named)
                                       : parse_list(parser, geometry_layout(head.type), depth);
}

static bool take_srid(CoordinateText *text, uint32_t *srid)
{
    if (!coordinate_text_take_word(text, "SRID"))
        return true;
    double number = 0;
    if (!coordinate_text_take(text, '=') || !coordinate_text_take_number(text, &number))
        return false;
    if (number != trunc(number) || number < 0 || number > UINT32_MAX)
        return false;
    *srid = (uint32_t)number;
    return coordinate_text_take(text, ';');
}

/* EWKT tells the axes only by how many numbers a point has. So each choice is tried, and Z comes before M. */
bool wkt_read(const char *text, size_t length, GString *out)
{
    CoordinateText rest = {.at = text, .end = text + length};
    uint32_t srid = 0;
    if (!take_srid(&rest, &srid))
        return false;
    for (GeometryAxes axes = AXES_XY; axes < AXES_KINDS; axes++) {
        WktParser parser = {.text = rest, .out = g_string_truncate(out, 0), .axes = axes};
        wkb_add_integer(out, srid);
        if (parse_geometry(&parser, NULL, 1))
            return coordinate_text_ends(&parser.text);
    }
    return false;
}

/* Writing */

static void append_point(GString *out, const char **at, GeometryAxes axes)
{
    for (size_t axis = 0; axis < geometry_axis_count(axes); axis++)
        coordinate_text_append(g_string_append(out, axis > 0 ? " " : ""), wkb_take_coordinate(at));
}

static void append_geometry(GString *out, const char **at, GeometryType unnamed);

static void append_body(GString *out, const char **at, GeometryHead head)
{
    const GeometryLayout *layout = geometry_layout(head.type);
    const uint32_t count = layout->body == BODY_POINT ? !wkb_is_empty_point(*at, head.axes) : wkb_take_integer(at);
    if (count == 0) {
        *at += layout->body == BODY_POINT ? geometry_axis_count(head.axes) * sizeof(double) : 0;
        g_string_append(out, g_ascii_isalpha(out->str[out->len - 1]) ? " EMPTY" : "EMPTY");
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        g_string_append_c(out, i == 0 ? '(' : ',');
        if (layout->body == BODY_PARTS)
            append_geometry(out, at, layout->usual_part);
        else if (layout->body == BODY_RINGS)
            append_body(out, at, (GeometryHead){.type = GEOMETRY_LINESTRING, .axes = head.axes});
        else
            append_point(out, at, head.axes);
    }
    g_string_append_c(out, ')');
}

static void append_geometry(GString *out, const char **at, GeometryType unnamed)
{
    const GeometryHead head = wkb_take_head(at);
    if (head.type != unnamed)
        g_string_append(out, geometry_layout(head.type)->name);
    if (head.type != unnamed && head.axes != AXES_XY)
        g_string_append_printf(out, " %s ", geometry_axes_name(head.axes));
    append_body(out, at, head);
}

void wkt_append(GString *out, const char *geometry)
{
    const uint32_t srid = wkb_take_integer(&geometry);
    if (srid != 0)
        g_string_append_printf(out, "SRID=%" PRIu32 ";", srid);
    append_geometry(out, &geometry, GEOMETRY_NONE);
}
