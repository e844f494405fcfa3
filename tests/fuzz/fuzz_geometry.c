/* Any bytes as a geometry. One that is read must come back the same from each form that it can be written in. */
#include "checks/values/geometric_literal.h"
#include "checks/values/geometry_fit.h"
#include "checks/values/wkt.h"
#include "tests/fuzz/fuzz.h"

static void write_and_read(const GString *geometry)
{
    g_autoptr(GString) written = g_string_new(NULL);
    g_autoptr(GString) back = g_string_new(NULL);
    if (!wkb_read(geometry->str, geometry->len, back) || !g_string_equal(back, geometry))
        abort();
    wkt_append(written, geometry->str);
    if (!wkt_read(written->str, written->len, back) || !g_string_equal(back, geometry))
        abort();
    wkb_append_extended(g_string_truncate(written, 0), geometry->str, geometry->len);
    if (!wkb_read(written->str, written->len, back) || !g_string_equal(back, geometry))
        abort();
    geometric_literal_append(written, geometry->str, "box");
    geometric_literal_append(written, geometry->str, "polygon");
    geometry_is_valid_in_mysql(geometry->str);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) geometry = g_string_new(NULL);
    if (wkb_read((const char *)data, size, geometry))
        write_and_read(geometry);
    if (wkt_read((const char *)data, size, geometry))
        write_and_read(geometry);
    if (geometric_literal_read((const char *)data, size, GEOMETRY_POLYGON, geometry))
        write_and_read(geometry);
    return 0;
}
