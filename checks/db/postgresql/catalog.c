#include "checks/db/postgresql/catalog.h"

#include <inttypes.h>
#include <math.h>

enum { MODIFIER_BASE = 4, MAX_TYPE_DEPTH = 16, OID_BIT = 1560, OID_BPCHAR = 1042, OID_MONEY = 790, OID_TEXT = 25 };
enum { SRID_WGS_84 = 4326 };

static const struct {
    uint32_t oid;
    TypeKind kind;
    const char *name;
    int64_t bits;
} built_in[] = {
    {16, TYPE_BOOLEAN, "boolean", UNBOUNDED},
    {17, TYPE_BINARY, "bytea", UNBOUNDED},
    {19, TYPE_TEXT, "name", UNBOUNDED},
    {20, TYPE_INTEGER, "bigint", 64},
    {21, TYPE_INTEGER, "smallint", 16},
    {23, TYPE_INTEGER, "integer", 32},
    {OID_TEXT, TYPE_TEXT, "text", UNBOUNDED},
    {114, TYPE_JSON, "json", UNBOUNDED},
    {700, TYPE_FLOAT32, "real", UNBOUNDED},
    {701, TYPE_FLOAT64, "double precision", UNBOUNDED},
    {OID_MONEY, TYPE_DECIMAL, "money", UNBOUNDED},
    {OID_BPCHAR, TYPE_TEXT, "char", UNBOUNDED},
    {1043, TYPE_TEXT, "varchar", UNBOUNDED},
    {1082, TYPE_DATE, "date", UNBOUNDED},
    {1083, TYPE_TIME, "time", UNBOUNDED},
    {1114, TYPE_TIMESTAMP, "timestamp", UNBOUNDED},
    {1184, TYPE_INSTANT, "timestamptz", UNBOUNDED},
    {OID_BIT, TYPE_DECIMAL, "bit", UNBOUNDED},
    {1700, TYPE_DECIMAL, "numeric", UNBOUNDED},
    {2950, TYPE_UUID, "uuid", UNBOUNDED},
    {3802, TYPE_JSON, "jsonb", UNBOUNDED},
};

/* Built-in types with a spelling of their own. */
static const struct {
    uint32_t oid;
    Notation notation;
} notations[] = {
    {600, NOTATION_POINTS},    /* point */
    {601, NOTATION_POINTS},    /* lseg */
    {602, NOTATION_PATH},      /* path */
    {603, NOTATION_POINTS},    /* box */
    {604, NOTATION_POLYGON},   /* polygon */
    {650, NOTATION_INET},      /* cidr */
    {869, NOTATION_INET},      /* inet */
    {1186, NOTATION_INTERVAL}, /* interval */
    {OID_BIT, NOTATION_BITS},  /* bit */
    {1562, NOTATION_BITS},     /* bit varying */
};

static Notation notation_of(uint32_t oid)
{
    for (size_t i = 0; i < G_N_ELEMENTS(notations); i++)
        if (notations[i].oid == oid)
            return notations[i].notation;
    return NOTATION_NONE;
}

static void apply_modifier(DbType *type, uint32_t oid, int32_t modifier)
{
    g_autofree char *bare = g_steal_pointer(&type->name);
    if (type->kind == TYPE_DECIMAL && oid != OID_BIT) {
        type->precision = (modifier - MODIFIER_BASE) >> 16;
        const int32_t scale = (((modifier - MODIFIER_BASE) & 0x7ff) ^ 0x400) - 0x400;
        type->name = g_strdup_printf("%s(%d,%d)", bare, type->precision, scale);
        type->precision -= MIN(scale, 0);
        type->scale = MAX(scale, 0);
        return;
    }
    if (type->kind == TYPE_TEXT) {
        modifier -= MODIFIER_BASE;
        type->length = modifier;
    } else if (oid == OID_BIT) {
        type->length = modifier;
        type->precision = (int32_t)ceil(modifier * log10(2));
        type->scale = 0;
        type->is_unsigned = true;
    } else {
        type->scale = modifier;
    }
    type->name = g_strdup_printf("%s(%d)", bare, modifier);
}

static DbColumn *built_in_column(const char *name, uint32_t oid, int32_t modifier)
{
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++) {
        if (built_in[i].oid != oid || (oid == OID_BIT && (modifier < 0 || modifier > 64)))
            continue;
        DbColumn *column = db_column_new(name, built_in[i].kind, built_in[i].name);
        DbType *type = &column->type;
        type->length = built_in[i].bits;
        type->notation = notation_of(oid);
        type->padded = oid == OID_BPCHAR;
        if (type->kind == TYPE_TIME || type->kind == TYPE_TIMESTAMP || type->kind == TYPE_INSTANT)
            type->scale = 6;
        if (modifier >= 0)
            apply_modifier(type, oid, modifier);
        return column;
    }
    return NULL;
}

typedef struct {
    Db *db;
    GHashTable *known; /* see postgresql_column_from(); may be NULL */
} TypeLookup;

static GPtrArray *fetch_unless_known(const TypeLookup *lookup, const char *part, const char *select, size_t width,
                                     GError **error)
{
    GPtrArray *rows = lookup->known != NULL ? g_hash_table_lookup(lookup->known, part) : NULL;
    return rows != NULL ? g_ptr_array_ref(rows) : db_fetch_text(lookup->db, select, width, error);
}

static DbColumn *column_at_depth(const TypeLookup *lookup, const char *name, uint32_t oid, int32_t modifier, int depth,
                                 GError **error);

static bool add_member(const TypeLookup *lookup, DbType *type, const char *name, uint32_t oid, int32_t modifier,
                       int depth, GError **error)
{
    DbColumn *member = column_at_depth(lookup, name, oid, modifier, depth + 1, error);
    if (member == NULL)
        return false;
    /* Inside JSON these come as their own text, not as numbers. */
    if (oid == OID_BIT || oid == OID_MONEY)
        member->type.kind = TYPE_OTHER;
    if (type->members == NULL)
        type->members = db_columns_new();
    g_ptr_array_add(type->members, member);
    return true;
}

static bool add_fields(const TypeLookup *lookup, DbType *type, int64_t relation, int depth, GError **error)
{
    g_autofree char *select =
        g_strdup_printf("SELECT " POSTGRESQL_FIELD_CELLS " FROM pg_catalog.pg_attribute WHERE attrelid = %" PRId64
                        " AND " POSTGRESQL_IS_USER_COLUMN " ORDER BY attnum",
                        relation);
    g_autofree char *part = g_strdup_printf(POSTGRESQL_FIELDS_PART "%" PRId64, relation);
    g_autoptr(GPtrArray) rows = fetch_unless_known(lookup, part, select, 3, error);
    type->members = db_columns_new();
    for (guint i = 0; rows != NULL && i < rows->len; i++)
        if (!add_member(lookup, type, db_cell(rows, i, 0), (uint32_t)db_cell_number(rows, i, 1, 0),
                        (int32_t)db_cell_number(rows, i, 2, 0), depth, error))
            return false;
    return rows != NULL;
}

/* The SRID ends the type's name, as in geometry(Point,4326). A geography has WGS 84 unless it says otherwise. */
static void describe_postgis(DbType *type, bool is_geography)
{
    const char *comma = strrchr(type->name, ',');
    type->notation = NOTATION_POSTGIS;
    type->srid = comma != NULL ? (uint32_t)g_ascii_strtoull(comma + 1, NULL, 10) : is_geography ? SRID_WGS_84 : 0;
}

static GPtrArray *fetch_type_with(const TypeLookup *lookup, uint32_t oid, int32_t modifier, const char *element,
                                  GError **error)
{
    g_autofree char *select =
        g_strdup_printf("SELECT " POSTGRESQL_TYPE_CELLS("%d", "%s") " FROM pg_catalog.pg_type t WHERE t.oid = %u",
                        modifier, element, oid);
    g_autofree char *part = g_strdup_printf(POSTGRESQL_TYPE_PART "%u %d", oid, modifier);
    return fetch_unless_known(lookup, part, select, 7, error);
}

static bool is_range_class(const char *class)
{
    return class[0] == 'r' || class[0] == 'm';
}

/* An engine that only speaks the protocol may have no pg_range, so that is named only for a range. */
static GPtrArray *fetch_type(const TypeLookup *lookup, uint32_t oid, int32_t modifier, GError **error)
{
    g_autoptr(GPtrArray) rows = fetch_type_with(lookup, oid, modifier, "typelem", error);
    if (rows != NULL && rows->len == 1 && is_range_class(db_cell(rows, 0, 0)))
        return fetch_type_with(lookup, oid, modifier, POSTGRESQL_ELEMENT_TYPE, error);
    return g_steal_pointer(&rows);
}

static DbColumn *column_at_depth(const TypeLookup *lookup, const char *name, uint32_t oid, int32_t modifier, int depth,
                                 GError **error)
{
    g_autoptr(DbColumn) column = built_in_column(name, oid, modifier);
    if (column != NULL)
        return g_steal_pointer(&column);
    g_autoptr(GPtrArray) rows = fetch_type(lookup, oid, modifier, error);
    if (rows == NULL)
        return NULL;
    if (rows->len != 1 || depth > MAX_TYPE_DEPTH)
        return db_column_new(name, TYPE_OTHER, "unknown");
    const char *class = db_cell(rows, 0, 0);
    if (class[0] == 'd')
        return column_at_depth(lookup, name, (uint32_t)db_cell_number(rows, 0, 3, 0),
                               (int32_t)db_cell_number(rows, 0, 4, 0), depth + 1, error);

    column = db_column_new(name, TYPE_OTHER, db_cell(rows, 0, 1));
    DbType *type = &column->type;
    type->notation = notation_of(oid);
    bool ok = true;
    if (class[0] == 'e' || strcmp(db_cell(rows, 0, 2), "citext") == 0) {
        type->kind = TYPE_TEXT;
        type->is_enum = class[0] == 'e';
    } else if (class[0] == 'c') {
        type->kind = TYPE_STRUCT;
        ok = add_fields(lookup, type, db_cell_number(rows, 0, 6, 0), depth, error);
    } else if (class[1] == 'A') {
        type->kind = TYPE_ARRAY;
        ok = add_member(lookup, type, "element", (uint32_t)db_cell_number(rows, 0, 5, 0), modifier, depth, error);
    } else if (is_range_class(class)) {
        type->notation = NOTATION_RANGE;
        ok = add_member(lookup, type, class[0] == 'r' ? "bound" : "range", (uint32_t)db_cell_number(rows, 0, 5, 0),
                        modifier, depth, error);
    } else if (type->notation == NOTATION_BITS) {
        type->length = modifier >= 0 ? modifier : UNBOUNDED;
    } else if (strcmp(db_cell(rows, 0, 2), "geometry") == 0 || strcmp(db_cell(rows, 0, 2), "geography") == 0) {
        describe_postgis(type, strcmp(db_cell(rows, 0, 2), "geography") == 0);
    } else if (strcmp(db_cell(rows, 0, 2), "hstore") == 0) {
        type->kind = TYPE_MAP;
        type->notation = NOTATION_HSTORE;
        if (!add_member(lookup, type, "key", OID_TEXT, -1, depth, error))
            return NULL;
        ok = add_member(lookup, type, "value", OID_TEXT, -1, depth, error);
    }
    return ok ? g_steal_pointer(&column) : NULL;
}

DbColumn *postgresql_column_from(Db *db, GHashTable *known, const char *name, uint32_t oid, int32_t modifier,
                                 GError **error)
{
    return column_at_depth(&(TypeLookup){.db = db, .known = known}, name, oid, modifier, 0, error);
}

DbColumn *postgresql_column(Db *db, const char *name, uint32_t oid, int32_t modifier, GError **error)
{
    return postgresql_column_from(db, NULL, name, oid, modifier, error);
}

char *postgresql_in_schema(const Db *db, const char *schema)
{
    if (schema == NULL)
        return g_strdup("pg_catalog.pg_table_is_visible(c.oid) AND n.nspname NOT IN ('pg_catalog', "
                        "'information_schema')");
    g_autofree char *literal = sql_string(db->dialect, schema);
    return sql_fill("n.nspname = (SELECT nspname FROM pg_catalog.pg_namespace WHERE lower(nspname) = lower($) "
                    "ORDER BY nspname = $ DESC LIMIT 1)",
                    literal);
}

bool postgresql_list_tables(Db *db, const char *schema, bool views, GPtrArray *names, GError **error)
{
    g_autofree char *condition = postgresql_in_schema(db, schema);
    g_autofree char *select = g_strdup_printf("SELECT c.relname FROM " POSTGRESQL_RELATIONS " WHERE %s AND %s",
                                              views ? "c.relkind IN ('r', 'p', 'f', 'v', 'm')"
                                                    : "c.relkind IN ('r', 'p', 'f') AND " POSTGRESQL_IS_NO_PARTITION,
                                              condition);
    return db_fetch_column(db, select, names, error);
}
