#include "checks/db/sqlite/dialect.h"

#include "checks/db/db.h"
#include "checks/db/real.h"
#include "checks/db/sqlite/objects.h"

#include <inttypes.h>
#include <math.h>

/* The first word that the declaration contains decides, much as it does for SQLite's own affinities. */
static const struct {
    const char *word;
    TypeKind kind;
} declarations[] = {
    {"interval", TYPE_ANY},        {"point", TYPE_ANY},    {"int", TYPE_INTEGER},  {"char", TYPE_TEXT},
    {"clob", TYPE_TEXT},           {"text", TYPE_TEXT},    {"blob", TYPE_BINARY},  {"binary", TYPE_BINARY},
    {"bytea", TYPE_BINARY},        {"real", TYPE_FLOAT64}, {"floa", TYPE_FLOAT64}, {"doub", TYPE_FLOAT64},
    {"bool", TYPE_BOOLEAN},        {"dec", TYPE_DECIMAL},  {"num", TYPE_DECIMAL},  {"datetime", TYPE_TIMESTAMP},
    {"timestamp", TYPE_TIMESTAMP}, {"date", TYPE_DATE},    {"time", TYPE_TIME},    {"json", TYPE_JSON},
    {"uuid", TYPE_UUID},
};

/* SQLite enforces no declared length or scale, so the type has none. */
DbColumn *sqlite_column(const char *name, const char *declared)
{
    g_autofree char *lower = g_ascii_strdown(declared != NULL ? declared : "", -1);
    DbColumn *column = db_column_new(name, TYPE_ANY, *lower != '\0' ? lower : "any");
    for (size_t i = 0; i < G_N_ELEMENTS(declarations); i++) {
        if (strstr(lower, declarations[i].word) != NULL) {
            column->type.kind = declarations[i].kind;
            break;
        }
    }
    column->type.dynamic = true;
    column->type.length = column->type.kind == TYPE_INTEGER ? 64 : UNBOUNDED;
    column->type.padded = g_regex_match_simple("^n?char(acter)? *\\(", lower, G_REGEX_RAW, 0);
    return column;
}

/* SQLite goes by the name alone, so it takes a user's table for a shadow if a full-text index has it as its content. */
#define SHADOW_TABLES                                                                                                  \
    "SELECT l.name FROM pragma_table_list l WHERE l.type = 'shadow' AND NOT EXISTS (SELECT 1 FROM sqlite_master v "    \
    "WHERE lower(v.name) || '_content' = lower(l.name) AND replace(v.sql, ' ', '') LIKE '%content=%')"

static bool list_tables(Db *db, const char *schema, bool views, GPtrArray *names, GError **error)
{
    if (schema != NULL && g_ascii_strcasecmp(schema, "main") != 0)
        return true;
    g_autofree char *select =
        sql_fill("SELECT name FROM sqlite_master WHERE $ AND name NOT LIKE 'sqlite!_%' ESCAPE '!'",
                 views ? "type IN ('table', 'view')" : "type = 'table' AND name NOT IN (" SHADOW_TABLES ")");
    return db_fetch_column(db, select, names, error);
}

static bool read_columns(Db *db, DbTable *table, const char *name, GError **error)
{
    g_autofree char *select = sql_fill("SELECT name, type, \"notnull\", dflt_value, hidden FROM "
                                       "pragma_table_xinfo($) WHERE hidden <> 1 ORDER BY cid",
                                       name);
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 5, error);
    for (guint i = 0; rows != NULL && i < rows->len; i++) {
        DbColumn *column = sqlite_column(db_cell(rows, i, 0), db_cell(rows, i, 1));
        column->nullable = *db_cell(rows, i, 2) == '0';
        column->default_sql = g_strdup(db_cell(rows, i, 3));
        column->generated = *db_cell(rows, i, 4) != '0';
        g_ptr_array_add(table->columns, column);
    }
    return rows != NULL;
}

/* An INTEGER PRIMARY KEY has no index, so the primary key is read from the columns. */
static bool read_indexes(Db *db, DbTable *table, const char *name, GError **error)
{
    g_autofree char *select = sql_fill(
        "SELECT 'PRIMARY', 2, name, pk FROM pragma_table_info($) WHERE pk > 0 UNION ALL "
        "SELECT l.name, l.\"unique\", i.name, i.seqno FROM pragma_index_list($) l, pragma_index_info(l.name) i "
        "WHERE l.origin <> 'pk' AND NOT l.partial AND NOT EXISTS "
        "(SELECT 1 FROM pragma_index_info(l.name) e WHERE e.name IS NULL) ORDER BY 1, 4",
        name);
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 4, error);
    for (guint i = 0; rows != NULL && i < rows->len; i++)
        db_table_index_column(table, db_cell(rows, i, 0), *db_cell(rows, i, 1) == '2', *db_cell(rows, i, 1) != '0',
                              db_cell(rows, i, 2));
    return rows != NULL;
}

static bool describe_table(Db *db, DbTable *table, GError **error)
{
    g_autofree char *name = sql_string(db->dialect, table->name);
    g_autofree char *select = sql_fill("SELECT 1 FROM sqlite_master WHERE name = $ AND type = 'view'", name);
    g_autoptr(GPtrArray) views = db_fetch_text(db, select, 1, error);
    if (views == NULL)
        return false;
    table->is_view = views->len > 0;
    if (!read_columns(db, table, name, error))
        return false;
    return read_indexes(db, table, name, error);
}

/*
 * A key may spell its parent in any case, and leave out the columns of a primary key. It is enforced only in sessions
 * that ask for that, which the file does not record.
 */
static const char all_foreign_keys[] =
    "SELECT child.name || ' ' || k.id, NULL, child.name, k.\"from\", NULL, coalesce(parent.name, k.\"table\"), "
    "coalesce(k.\"to\", (SELECT name FROM pragma_table_info(parent.name) WHERE pk = k.seq + 1), ''), 0, 0 "
    "FROM sqlite_master child JOIN pragma_foreign_key_list(child.name) k "
    "LEFT JOIN sqlite_master parent ON parent.type = 'table' AND parent.name = k.\"table\" COLLATE NOCASE "
    "WHERE child.type = 'table' ORDER BY child.name, k.id DESC, k.seq";

/* SQLite parses a decimal in extended precision and so rounds twice, which sometimes gives an adjacent float. */
static bool is_read_exactly(double real)
{
    const ShortDecimal decimal = shortest_decimal(real, false);
    if (ABS(decimal.exponent) > 22)
        return false;
    const long double power = powl(10, ABS(decimal.exponent));
    return (double)(decimal.exponent < 0 ? decimal.units / power : decimal.units * power) == real;
}

/* A float that SQLite would misread is written exactly, as an integer multiplied or divided by powers of two. */
static void append_real(GString *out, const Value *value)
{
    if (!isfinite(value->real)) {
        g_string_append(out, isnan(value->real) ? "'NaN'" : value->real < 0 ? "-9e999" : "9e999");
    } else if (is_read_exactly(value->real)) {
        const size_t start = out->len;
        value_append(out, &(Value){.kind = VALUE_FLOAT64, .real = value->real});
        if (strchr(out->str + start, '.') == NULL)
            g_string_append(out, ".0");
    } else {
        int exponent = 0;
        g_string_append_printf(out, "(1.0 * %" PRId64, (int64_t)ldexp(frexp(value->real, &exponent), 53));
        for (exponent -= 53; exponent != 0; exponent -= CLAMP(exponent, -62, 62))
            g_string_append_printf(out, " %c (1 << %d)", exponent < 0 ? '/' : '*', MIN(ABS(exponent), 62));
        g_string_append_c(out, ')');
    }
}

static void append_literal(GString *out, const DbType *type, const Value *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    value_append(text, value);
    if (value->kind == VALUE_FLOAT32 || value->kind == VALUE_FLOAT64) {
        append_real(out, value);
    } else if (sql_is_plain_number(type, value)) {
        if (strchr(text->str, '.') == NULL)
            g_string_append(out, text->str);
        else
            append_real(out, &(Value){.real = g_ascii_strtod(text->str, NULL)});
    } else if (value->kind == VALUE_BYTES) {
        g_string_append_printf(out, "X'%s'", text->str);
    } else if (sql_is_plain_text(text->str, text->len)) {
        sql_append_standard_string(out, text->str, text->len);
    } else {
        g_string_append(out, "CAST(X'");
        value_append_hex(out, text->str, text->len);
        g_string_append(out, "' AS TEXT)");
    }
}

const Dialect dialect_sqlite = {
    .name = "sqlite",
    .shadow_tables = SHADOW_TABLES,
    /* A name in double quotes that is no column would be read as a string. */
    .quote_open = '`',
    .quote_close = '`',
    .list_tables = list_tables,
    .schema_of = "SELECT 'main'",
    .describe_table = describe_table,
    .all_foreign_keys = all_foreign_keys,
    .objects = &sqlite_objects,
    .append_literal = append_literal,
    .modulo = "($ % #)",
    .large_length = "length($)",
    .large_head = "substr($, 1, 1024)",
    .seek_row = "LIMIT 1 OFFSET $",
    .begin = "BEGIN;",
    .exact_text = "$ COLLATE BINARY",
};
