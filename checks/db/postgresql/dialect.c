#include "checks/db/postgresql/dialect.h"

#include "checks/db/postgresql/catalog.h"
#include "checks/db/postgresql/transaction.h"

#include <inttypes.h>

/* Below this correlation with the physical order, an index scan reads each page of the table many times. */
#define IN_ORDER_CORRELATION "0.9"

static bool is_bit(const DbType *type)
{
    return type->kind == TYPE_DECIMAL && g_str_has_prefix(type->name, "bit");
}

static char *read_expression(const DbType *type, const char *expression)
{
    const char *pattern = "$";
    if (type_is_nested(type))
        pattern = "to_json($)::text";
    else if (type->kind == TYPE_JSON)
        pattern = "$::text";
    else if (type->kind == TYPE_OTHER)
        pattern = "CASE WHEN num_nulls($) = 0 THEN concat($) END"; /* the type's own output, which a cast may not be */
    else if (is_bit(type))
        pattern = "(($::bigint + 18446744073709551616) % 18446744073709551616)";
    else if (strcmp(type->name, "money") == 0)
        pattern = "$::numeric";
    return sql_fill(pattern, expression);
}

/* The E form means the same under any standard_conforming_strings. */
static void append_string(GString *out, const char *data, size_t length)
{
    if (sql_is_plain_text(data, length) && memchr(data, '\\', length) == NULL) {
        sql_append_standard_string(out, data, length);
        return;
    }
    g_string_append(out, "E'");
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_isprint(data[i]) && data[i] != '\\' && data[i] != '\'')
            g_string_append_c(out, data[i]);
        else
            g_string_append_printf(out, "\\x%02x", (uint8_t)data[i]);
    }
    g_string_append_c(out, '\'');
}

/* ISO 8601 has a year 0 and years below it, where PostgreSQL has BC. */
static void convert_year_to_bc(GString *text)
{
    char *rest = NULL;
    const int64_t year = g_ascii_strtoll(text->str, &rest, 10);
    if (rest == text->str || year > 0)
        return;
    g_autofree char *converted = g_strdup_printf("%04" PRId64 "%s BC", 1 - year, rest);
    g_string_assign(text, converted);
}

/* The value as the type's input function takes it. */
static GString *input_text(const DbType *type, const Value *value)
{
    GString *text = g_string_new(value->kind == VALUE_BYTES && type->kind == TYPE_BINARY ? "\\x" : "");
    value_append(text, value);
    if (value->kind == VALUE_DATE || value->kind == VALUE_TIMESTAMP || value->kind == VALUE_INSTANT)
        convert_year_to_bc(text);
    if (is_bit(type)) {
        const uint64_t bits = g_ascii_strtoull(text->str, NULL, 10);
        g_string_truncate(text, 0);
        for (int64_t place = type->length - 1; place >= 0; place--)
            g_string_append_c(text, bits >> place & 1 ? '1' : '0');
    }
    return text;
}

static void append_literal(GString *out, const DbType *type, const Value *value)
{
    g_autoptr(GString) text = input_text(type, value);
    const bool takes_bare_number =
        type->kind == TYPE_INTEGER || (type->kind == TYPE_DECIMAL && g_str_has_prefix(type->name, "numeric"));
    if (takes_bare_number && sql_is_plain_number(type, value)) {
        g_string_append(out, text->str);
    } else if (type_is_nested(type)) {
        g_string_append(out, "(SELECT v FROM json_to_record(json_build_object('v', ");
        append_string(out, text->str, text->len);
        g_string_append_printf(out, "::json)) AS r (v %s))", type->name);
    } else {
        append_string(out, text->str, text->len);
    }
}

static bool estimate_rows(Db *db, const char *select, int64_t *rows, GError **error)
{
    g_autofree char *explain = g_strconcat("EXPLAIN ", select, NULL);
    g_autoptr(GPtrArray) plan = db_fetch_text(db, explain, 1, error);
    const char *estimate = plan != NULL && plan->len > 0 ? g_strrstr(db_cell(plan, 0, 0), " rows=") : NULL;
    *rows = estimate != NULL ? g_ascii_strtoll(estimate + strlen(" rows="), NULL, 10) : UNBOUNDED;
    return plan != NULL;
}

static bool is_stored_in_order(Db *db, const DbTable *table, const char *column, bool *yes, GError **error)
{
    g_autofree char *name = sql_table(db->dialect, table->schema, table->name);
    g_autofree char *name_literal = sql_string(db->dialect, name);
    g_autofree char *column_literal = sql_string(db->dialect, column);
    g_autofree char *select = g_strdup_printf(
        "SELECT 1 FROM pg_catalog.pg_stats s JOIN pg_catalog.pg_class c ON c.relname = s.tablename JOIN "
        "pg_catalog.pg_namespace n ON n.oid = c.relnamespace AND n.nspname = s.schemaname WHERE c.oid = %s::regclass "
        "AND s.attname = %s AND abs(s.correlation) < " IN_ORDER_CORRELATION,
        name_literal, column_literal);
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 1, error);
    *yes = rows != NULL && rows->len == 0;
    return rows != NULL;
}

static char *page_range(int64_t first, int64_t end)
{
    if (end == UNBOUNDED)
        return g_strdup_printf("ctid >= '(%" PRId64 ",0)'", MAX(first, 0));
    return g_strdup_printf("ctid >= '(%" PRId64 ",0)' AND ctid < '(%" PRId64 ",0)'", MAX(first, 0), end);
}

/* Without the lock, a TRUNCATE and reload would leave the snapshot an empty table. */
static bool export_snapshot(Db *db, const DbTable *table, char **snapshot, GError **error)
{
    if (!postgresql_begin_snapshot(db, error))
        return false;
    g_autofree char *name = sql_table(db->dialect, table->schema, table->name);
    g_autofree char *export =
        g_strdup_printf("LOCK TABLE %s IN ACCESS SHARE MODE; SELECT pg_catalog.pg_export_snapshot()", name);
    g_autoptr(GPtrArray) rows = db_fetch_text(db, export, 1, error);
    *snapshot = rows != NULL ? g_strdup(db_cell(rows, 0, 0)) : NULL;
    return rows != NULL;
}

/*
 * A statement that waits for the exporter's lock would block us in turn, while the exporter waits for us: a deadlock
 * that the server cannot detect. NOWAIT avoids it on the table, and lock_timeout ends it on indexes and the like.
 */
static bool import_snapshot(Db *db, const DbTable *table, const char *snapshot, GError **error)
{
    if (!postgresql_begin_snapshot(db, error))
        return false;
    g_autofree char *literal = sql_string(db->dialect, snapshot);
    g_autofree char *name = sql_table(db->dialect, table->schema, table->name);
    g_autofree char *import = g_strdup_printf(
        "SET TRANSACTION SNAPSHOT %s; LOCK TABLE %s IN ACCESS SHARE MODE NOWAIT; SET LOCAL lock_timeout = '2s'",
        literal, name);
    return db_execute(db, import, error);
}

/*
 * PostgreSQL's text for a large float is not always the shortest, and to_char() loses BC and the infinities. Such
 * values get a control character as a prefix, so that they cannot match another value's text.
 */
static const char *text_form_pattern(const DbType *type, SqlTextForm form)
{
    switch (form) {
    case TEXT_FORM_NUMBER:
        return type->kind == TYPE_BOOLEAN   ? "$::int::text"
               : type->kind == TYPE_INTEGER ? "$::text"
               : type->kind == TYPE_DECIMAL ? "trim_scale($)::text"
               : type->kind == TYPE_FLOAT32
                   ? "CASE WHEN abs($) < 1e7 THEN $::text::numeric::text ELSE chr(1) || $::text END"
                   : "CASE WHEN abs($) < 1e15 THEN $::text::numeric::text ELSE chr(2) || $::text END";
    case TEXT_FORM_HEX:
        return "encode($, 'hex')";
    case TEXT_FORM_TIME:
        return "to_char($, 'HH24:MI:SS.US')";
    case TEXT_FORM_TIMESTAMP:
        return type->kind == TYPE_INSTANT
                   ? "CASE WHEN $ BETWEEN '0001-01-01Z' AND '9999-12-31Z' THEN "
                     "to_char($ AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US') ELSE chr(1) || $::text END"
                   : "CASE WHEN $ >= '0001-01-01' AND $ < '10000-01-01' THEN "
                     "to_char($::timestamp, 'YYYY-MM-DD HH24:MI:SS.US') ELSE chr(1) || $::text END";
    default:
        return "$::text";
    }
}

static char *text_form(const DbType *type, const char *expression, SqlTextForm form)
{
    g_autofree char *value = read_expression(type, expression);
    g_autofree char *operand = g_strconcat("(", value, ")", NULL);
    return sql_fill(text_form_pattern(type, form), operand);
}

static char *concat(const GPtrArray *texts)
{
    GString *joined = g_string_new("(");
    for (guint i = 0; i < texts->len; i++)
        g_string_append_printf(joined, "%s%s", i > 0 ? " || " : "", (const char *)texts->pdata[i]);
    return g_string_free(g_string_append_c(joined, ')'), FALSE);
}

static char *shift(const char *expression, int32_t seconds)
{
    return g_strdup_printf("(%s + interval '%d seconds')", expression, seconds);
}

static const ChecksumSql checksums = {
    .text_form = text_form,
    .concat = concat,
    .shift = shift,
    .length = "length($)::text",
    .trim = "rtrim($, ' ')",
    .wide = "$",
    .hash = {[HASH_MD5] = "('x' || substr(md5($), 1, 15))::bit(60)::bigint",
             [HASH_SHA256] = "('x' || substr(encode(sha256(convert_to($, 'UTF8')), 'hex'), 1, 15))::bit(60)::bigint"},
};

const Dialect dialect_postgresql = {
    .name = "postgresql",
    .quote_open = '"',
    .quote_close = '"',
    .prepare_session = postgresql_prepare_session,
    .list_tables = postgresql_list_tables,
    .all_relations = POSTGRESQL_ALL_RELATIONS("pg_catalog.pg_table_is_visible(c.oid)", "NOT c.relispartition"),
    .schema_of =
        "SELECT n.nspname FROM " POSTGRESQL_RELATIONS " WHERE c.relname = $ AND pg_catalog.pg_table_is_visible(c.oid)",
    .catalog_id = POSTGRESQL_CATALOG_ID,
    .describe_table = postgresql_describe_table,
    .read_expression = read_expression,
    .append_literal = append_literal,
    .modulo = "($ % #)",
    .large_length = "length($)",
    .large_head = "substr($, 1, 1024)",
    .seek_row = "OFFSET $ LIMIT 1",
    .estimate_rows = estimate_rows,
    .is_stored_in_order = is_stored_in_order,
    .page_range = page_range,
    .export_snapshot = export_snapshot,
    .import_snapshot = import_snapshot,
    /*
     * Without pg_read_all_stats, the state of other accounts' sessions is hidden. Then a session counts as active if it
     * holds a lock, as every open transaction does. The server keeps what it showed until the transaction ends, which
     * under a snapshot is many counts later; pg_stat_clear_snapshot() prevents that, and adds nothing to the text.
     */
    .count_active_queries = "SELECT concat(count(*), pg_catalog.pg_stat_clear_snapshot()) FROM "
                            "pg_catalog.pg_stat_activity a WHERE application_name <> 'odsrecon' "
                            "AND pid <> pg_backend_pid() AND usesysid IS NOT NULL AND datid IS NOT NULL AND "
                            "coalesce(state = 'active', pid IN (SELECT pid FROM pg_catalog.pg_locks))",
    .begin = "SET client_encoding = 'UTF8';\nBEGIN;",
    .overriding_identity = "OVERRIDING SYSTEM VALUE",
    .exact_text = "$::text COLLATE \"C\"",
    .checksums = &checksums,
};
