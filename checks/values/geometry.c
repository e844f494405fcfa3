/* A value is read by its look, and not by its column, so the same bytes mean the same on both sides. */
#include "checks/values/geometry.h"

#include "checks/values/geometric_literal.h"
#include "checks/values/geometry_fit.h"
#include "checks/values/wkt.h"

typedef enum { SPELLING_NONE, SPELLING_BYTES, SPELLING_HEX, SPELLING_WKT, SPELLING_POSTGRESQL } GeometrySpelling;

static bool keeps_srid(const DbType *type)
{
    return type->notation == NOTATION_GEOMETRY || type->notation == NOTATION_POSTGIS;
}

static bool is_geometric(const DbType *type)
{
    return type->notation == NOTATION_POINTS || type->notation == NOTATION_PATH || type->notation == NOTATION_POLYGON;
}

static bool either_has(const Comparison *comparison, Notation notation)
{
    return comparison->types[SOURCE]->notation == notation || comparison->types[TARGET]->notation == notation;
}

bool geometry_ignores_srid(const Comparison *comparison)
{
    const DbType *const *types = comparison->types;
    return (keeps_srid(types[SOURCE]) && is_geometric(types[TARGET])) ||
           (keeps_srid(types[TARGET]) && is_geometric(types[SOURCE]));
}

static bool suits_geometry(G_GNUC_UNUSED const DbType *own, const DbType *other)
{
    return keeps_srid(other) || is_geometric(other) || (other->notation == NOTATION_NONE && !type_is_nested(other));
}

/* Bare, or after \x or 0x. */
static bool read_hex(const char *text, size_t length, GString *out)
{
    const size_t start = length > 2 && (text[0] == '\\' || text[0] == '0') && text[1] == 'x' ? 2 : 0;
    if (length == 0 || length % 2 != 0)
        return false;
    for (size_t i = start; i < length; i++)
        if (!g_ascii_isxdigit(text[i]))
            return false;
    g_autofree char *bytes = g_malloc(length / 2);
    return wkb_read(bytes, value_decode_hex(bytes, text + start, length - start), out);
}

/* Puts the normal form in `out`, with the SRID that the value itself states. */
static GeometrySpelling parse(const Comparison *comparison, const Value *value, GString *out)
{
    if (!value_has_bytes(value))
        return SPELLING_NONE;
    if (wkb_read(value->data, value->length, out))
        return SPELLING_BYTES;
    if (read_hex(value->data, value->length, out))
        return SPELLING_HEX;
    const bool closes_paths = either_has(comparison, NOTATION_PATH) && !either_has(comparison, NOTATION_POLYGON);
    if (geometric_literal_read(value->data, value->length, closes_paths ? GEOMETRY_LINESTRING : GEOMETRY_POLYGON, out))
        return SPELLING_POSTGRESQL;
    return wkt_read(value->data, value->length, out) ? SPELLING_WKT : SPELLING_NONE;
}

static uint32_t srid_of(const char *geometry)
{
    return wkb_take_integer(&geometry);
}

/* Text or binary that states no SRID has the one that the other side's column is declared with. */
static bool read_geometry(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    const Comparison *comparison = &codec->comparison;
    if (parse(comparison, value, codec->scratch) == SPELLING_NONE)
        return false;
    if (geometry_ignores_srid(comparison))
        wkb_set_integer(codec->scratch, 0, 0);
    else if (srid_of(codec->scratch->str) == 0 && either_has(comparison, NOTATION_NONE))
        wkb_set_integer(codec->scratch, 0, MAX(comparison->types[SOURCE]->srid, comparison->types[TARGET]->srid));
    *canonical = notation_scratch_text(codec);
    return true;
}

static char *wkt_of(const GString *geometry)
{
    GString *text = g_string_new(NULL);
    wkt_append(text, geometry->str);
    return g_string_free(text, FALSE);
}

/* A text column's own words are left as they are. */
static char *show_geometry(Codec *codec, const Value *value)
{
    g_autoptr(GString) geometry = g_string_new(NULL);
    const GeometrySpelling spelling = parse(&codec->comparison, value, geometry);
    const bool is_readable =
        spelling == SPELLING_WKT || (spelling == SPELLING_POSTGRESQL && !is_geometric(codec->type));
    return spelling == SPELLING_NONE || is_readable ? NULL : wkt_of(geometry);
}

static char *show_normal_form(const CanonicalValue *canonical)
{
    g_autoptr(GString) geometry = g_string_new(NULL);
    return wkb_read(canonical->data, canonical->length, geometry) ? wkt_of(geometry) : NULL;
}

static Value value_for(const DbType *type, const char *data, size_t length)
{
    const bool is_bytes = type->kind == TYPE_BINARY || type->notation == NOTATION_GEOMETRY;
    return is_bytes ? value_bytes(data, length) : value_text(data, length);
}

static Value postgis_value(const GString *geometry, GString *out)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    wkb_append_extended(bytes, geometry->str, geometry->len);
    value_append_hex(out, bytes->str, bytes->len);
    g_string_ascii_up(out);
    return value_text(out->str, out->len);
}

/* Binary gets MySQL's stored bytes if that is what the other side has, and else EWKB. Text gets WKT. */
static bool write_own_form(Codec *codec, const GString *geometry, Value *value)
{
    const DbType *type = codec->type;
    const bool other_is_mysql = codec->comparison.types[!codec->side]->notation == NOTATION_GEOMETRY;
    GString *out = g_string_truncate(codec->text, 0);
    if (type->notation == NOTATION_POSTGIS) {
        *value = postgis_value(geometry, out);
        return geometry_fits_postgis(geometry->str, type);
    }
    bool fits = true;
    if (type->notation == NOTATION_GEOMETRY) {
        bytes_add(out, geometry->str, geometry->len);
        fits = geometry_suits_mysql_column(geometry->str, type) &&
               (other_is_mysql || geometry_is_valid_in_mysql(geometry->str));
    } else if (is_geometric(type)) {
        fits = geometric_literal_append(out, geometry->str, type->name);
    } else if (type->kind == TYPE_BINARY && other_is_mysql) {
        bytes_add(out, geometry->str, geometry->len);
    } else if (type->kind == TYPE_BINARY) {
        wkb_append_extended(out, geometry->str, geometry->len);
    } else {
        wkt_append(out, geometry->str);
        fits = type->kind == TYPE_TEXT || type->dynamic;
    }
    *value = value_for(type, out->str, out->len);
    return fits;
}

/* What is no geometry, or is nested past the limit, can go as it is into text, binary or a column of its own sort. */
static bool write_geometry(Codec *codec, const CanonicalValue *canonical, Value *value)
{
    g_autoptr(GString) geometry = g_string_new(NULL);
    if (wkb_read(canonical->data, canonical->length, geometry))
        return write_own_form(codec, geometry, value);
    const DbType *type = codec->type;
    if (type->notation == NOTATION_NONE)
        return codec_plain_value(codec, canonical, value);
    *value = value_for(type, canonical->data, canonical->length);
    return type->notation == codec->comparison.types[!codec->side]->notation;
}

const NotationReader geometry_reader = {.kind = COMPARE_NOTATION,
                                        .suits = suits_geometry,
                                        .read = read_geometry,
                                        .write = write_geometry,
                                        .show = show_geometry,
                                        .show_canonical = show_normal_form};

static bool suits_geometric_text(const DbType *own, const DbType *other)
{
    return own->notation == other->notation;
}

/* A rule or a waiver may give a value as it is shown. */
static bool read_wkt_as_geometric_text(Codec *codec, const Value *value, CanonicalValue *canonical)
{
    if (!value_has_bytes(value) || value->length == 0 || !g_ascii_isalpha(*value->data))
        return false;
    g_autoptr(GString) geometry = g_string_new(NULL);
    if (!wkt_read(value->data, value->length, geometry) ||
        !geometric_literal_append(g_string_truncate(codec->scratch, 0), geometry->str, codec->type->name))
        return false;
    *canonical = notation_scratch_text(codec);
    return true;
}

static bool write_geometric_text(Codec *codec, const CanonicalValue *canonical, Value *value)
{
    *value = value_text(canonical->data, canonical->length);
    g_autoptr(GString) geometry = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    return parse(&codec->comparison, value, geometry) == SPELLING_POSTGRESQL &&
           geometric_literal_append(text, geometry->str, codec->type->name);
}

/* As WKT only if that gives the very text back, so that two values which differ are never shown alike. */
static char *show_geometric_text(Codec *codec, const Value *value)
{
    g_autoptr(GString) geometry = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    if (parse(&codec->comparison, value, geometry) == SPELLING_NONE ||
        !geometric_literal_append(text, geometry->str, codec->type->name))
        return NULL;
    return bytes_compare(text->str, text->len, value->data, value->length) == 0 ? wkt_of(geometry) : NULL;
}

const NotationReader geometric_text_reader = {.kind = COMPARE_NOTATION,
                                              .suits = suits_geometric_text,
                                              .read = read_wkt_as_geometric_text,
                                              .write = write_geometric_text,
                                              .show = show_geometric_text};
