#include "checks/values/geometry_fit.h"

#include "checks/values/wkt.h"

#include <math.h>

enum {
    FEWEST_LINE_POINTS = 2,
    FEWEST_RING_POINTS = 4,
    MAX_LONGITUDE = 180,
    MAX_LATITUDE = 90,
    MAX_POSTGIS_SRID = 999999
};

/* What some columns refuse or change. */
typedef struct {
    bool has_curve;     /* or any other type that came after the first seven */
    bool is_degenerate; /* an empty part, too few points, or an open ring */
    bool is_not_finite;
    bool is_off_the_globe;
} GeometryTraits;

static void inspect_points(const char **at, uint32_t count, GeometryAxes axes, GeometryTraits *traits)
{
    for (uint32_t i = 0; i < count; i++) {
        for (size_t axis = 0; axis < geometry_axis_count(axes); axis++) {
            const double size = fabs(wkb_take_coordinate(at));
            traits->is_not_finite |= !isfinite(size);
            traits->is_off_the_globe |= (axis == 0 && size > MAX_LONGITUDE) || (axis == 1 && size > MAX_LATITUDE);
        }
    }
}

static void inspect_ring(const char **at, GeometryAxes axes, GeometryTraits *traits)
{
    const uint32_t count = wkb_take_integer(at);
    const char *first = *at;
    const size_t size = geometry_axis_count(axes) * sizeof(double);
    inspect_points(at, count, axes, traits);
    traits->is_degenerate |= count < FEWEST_RING_POINTS || memcmp(first, *at - size, size) != 0;
}

static void inspect(const char **at, GeometryTraits *traits)
{
    const GeometryHead head = wkb_take_head(at);
    const GeometryBody body = geometry_layout(head.type)->body;
    const uint32_t count = body == BODY_POINT ? 1 : wkb_take_integer(at);
    traits->has_curve |= head.type > GEOMETRY_COLLECTION;
    traits->is_degenerate |=
        body == BODY_POINTS ? count < FEWEST_LINE_POINTS : count == 0 && head.type != GEOMETRY_COLLECTION;
    if (body == BODY_POINT || body == BODY_POINTS)
        inspect_points(at, count, head.axes, traits);
    for (uint32_t i = 0; i < count && body == BODY_RINGS; i++)
        inspect_ring(at, head.axes, traits);
    for (uint32_t i = 0; i < count && body == BODY_PARTS; i++)
        inspect(at, traits);
}

static GeometryTraits traits_of(const char *geometry)
{
    GeometryTraits traits = {0};
    wkb_take_integer(&geometry);
    inspect(&geometry, &traits);
    return traits;
}

static GeometryHead head_of(const char *geometry)
{
    wkb_take_integer(&geometry);
    return wkb_take_head(&geometry);
}

bool geometry_suits_mysql_column(const char *geometry, const DbType *type)
{
    GeometryHead declared;
    if (!wkt_find_type(type->name, strcspn(type->name, " "), &declared))
        return true;
    const GeometryType own = head_of(geometry).type;
    return own == declared.type || (declared.type == GEOMETRY_COLLECTION && geometry_layout(own)->body == BODY_PARTS);
}

bool geometry_is_valid_in_mysql(const char *geometry)
{
    const GeometryTraits traits = traits_of(geometry);
    return head_of(geometry).axes == AXES_XY && !traits.has_curve && !traits.is_degenerate && !traits.is_not_finite;
}

/* The modifier of geometry(PointZ,4326) or geometry(GeometryM), after its parenthesis. */
static bool suits_modifier(GeometryHead own, const char *modifier)
{
    const size_t length = strcspn(modifier, ",)");
    GeometryHead declared;
    if (wkt_find_type(modifier, length, &declared))
        return own.type == declared.type && own.axes == declared.axes;
    g_autofree char *any_type = g_strconcat("Geometry", geometry_axes_name(own.axes), NULL);
    return length == strlen(any_type) && strncmp(modifier, any_type, length) == 0;
}

bool geometry_fits_postgis(const char *geometry, const DbType *type)
{
    const char *modifier = strchr(type->name, '(');
    if (modifier != NULL && !suits_modifier(head_of(geometry), modifier + 1))
        return false;
    const GeometryTraits traits = traits_of(geometry);
    const uint32_t srid = wkb_take_integer(&geometry);
    if (strstr(type->name, "geography") != NULL && (traits.has_curve || traits.is_off_the_globe))
        return false;
    const bool takes_any_srid = modifier == NULL || type->srid == 0;
    return srid == 0 || srid == type->srid || (takes_any_srid && srid <= MAX_POSTGIS_SRID);
}
