/*
 * pg_catalog hides nothing from any account, so only a sequence's state needs a privilege. Its columns that not every
 * version has are read through row_to_json().
 */
#include "checks/db/postgresql/objects.h"

#include "checks/db/postgresql/catalog.h"
#include "checks/db/postgresql/features.h"

#define IN_USER_SCHEMA "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"

/* Not a part of an extension, or of another object such as a range type. */
#define STANDS_ALONE(catalog, oid)                                                                                     \
    oid " NOT IN (SELECT objid FROM pg_catalog.pg_depend WHERE classid = 'pg_catalog." catalog "'::regclass AND "      \
        "objsubid = 0 AND deptype IN ('e', 'i'))"

/* Each table and view as t. A partition has the names of its topmost table, and its own as `part`. */
#define WITH_TABLES                                                                                                    \
    "WITH RECURSIVE roots AS (SELECT c.oid, c.relkind, n.nspname, c.relname, NULL::text COLLATE \"C\" AS part "        \
    "FROM " POSTGRESQL_RELATIONS " WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND " IN_USER_SCHEMA                   \
    " AND " POSTGRESQL_IS_NO_PARTITION " UNION ALL "                                                                   \
    "SELECT c.oid, c.relkind, r.nspname, r.relname, c.relname::text COLLATE \"C\" FROM roots r "                       \
    "JOIN pg_catalog.pg_inherits i ON i.inhparent = r.oid JOIN pg_catalog.pg_class c ON c.oid = i.inhrelid "           \
    "WHERE r.relkind = 'p') "
#define TABLE_CELLS "t.nspname, t.relname, t.part, "
#define TABLE_FIELDS OBJECT_SCHEMA, OBJECT_TABLE, OBJECT_PARTITION

/* Not the copy that a partition has of its table's. */
#define IS_ORIGINAL(row, parent) "coalesce(pg_catalog.row_to_json(" row ") ->> '" parent "', '0') = '0'"

/* Those in which a trigger does not fire. A database that was loaded as a replica may have been left as one. */
#define IDLE_MODES "('D', CASE current_setting('session_replication_role') WHEN 'replica' THEN 'O' ELSE 'R' END)"

#define DEFERRAL "CASE WHEN k.condeferred THEN 'INITIALLY DEFERRED' WHEN k.condeferrable THEN 'DEFERRABLE' END"

static const char owners[] =
    "SELECT n.nspname, c.relname FROM " POSTGRESQL_RELATIONS
    " WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND " IN_USER_SCHEMA " AND " POSTGRESQL_IS_NO_PARTITION;

static const char sequences[] =
    "SELECT n.nspname, c.relname FROM " POSTGRESQL_RELATIONS " WHERE c.relkind = 'S' AND " IN_USER_SCHEMA
    " AND " STANDS_ALONE("pg_class", "c.oid") " ORDER BY 1, 2";
static const DbObjectField sequence_fields[] = {OBJECT_SCHEMA, OBJECT_NAME, OBJECT_END};

/* A default that names its sequence as text, as old dumps do, has no dependency on it. */
static const char numbered_columns[] = WITH_TABLES
    ", defaults AS (SELECT oid, adrelid, adnum, pg_catalog.pg_get_expr(adbin, adrelid) AS expression "
    "FROM pg_catalog.pg_attrdef), "
    "uses AS (SELECT adrelid, adnum::int, d.refobjid AS seq, 0 AS state, expression FROM defaults f "
    "JOIN pg_catalog.pg_depend d ON d.objid = f.oid AND d.classid = 'pg_catalog.pg_attrdef'::regclass AND "
    "d.refclassid = 'pg_catalog.pg_class'::regclass "
    "UNION ALL SELECT adrelid, adnum, "
    "pg_catalog.to_regclass(substring(expression FROM 'nextval[(][(]''([^'']*)''::text'))::oid, 0, expression "
    "FROM defaults UNION ALL SELECT refobjid, refobjsubid, objid, CASE deptype WHEN 'i' THEN 0 ELSE 2 END, NULL "
    "FROM pg_catalog.pg_depend WHERE classid = 'pg_catalog.pg_class'::regclass AND refclassid = classid AND "
    "deptype IN ('a', 'i')) "
    "SELECT DISTINCT ON (t.oid, a.attnum) t.nspname, t.relname, a.attname, a.attname, c.relname, n.nspname, c.relname, "
    "u.state, CASE WHEN y.typcategory <> 'N' OR "
    "u.expression !~ '^[(]*nextval[(]+(''[^'']*'')+(::text[)])*::regclass[)]+(::[a-z]+)*$' "
    "THEN coalesce(u.expression, y.typname::text) END "
    "FROM " POSTGRESQL_RELATIONS " JOIN uses u ON u.seq = c.oid JOIN roots t ON t.oid = u.adrelid "
    "JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum = u.adnum "
    "JOIN pg_catalog.pg_type y ON y.oid = a.atttypid "
    "WHERE c.relkind = 'S' AND t.part IS NULL AND t.relkind <> 'v' ORDER BY t.oid, a.attnum, u.state, c.relname";
static const DbObjectField numbered_column_fields[] = {
    OBJECT_SCHEMA,        OBJECT_TABLE,  OBJECT_ID,    OBJECT_COLUMN,     OBJECT_NAME,
    OBJECT_PARENT_SCHEMA, OBJECT_PARENT, OBJECT_STATE, OBJECT_DEFINITION, OBJECT_END};

#define KEY_PLACES                                                                                                     \
    "pg_catalog.generate_series(1, coalesce((pg_catalog.row_to_json(x) ->> 'indnkeyatts')::int, x.indnatts))"

#define KEYS(condition)                                                                                                \
    WITH_TABLES "SELECT " TABLE_CELLS "x.indexrelid::text, c.relname, a.attname, (NOT x.indisvalid)::int, "            \
                "CASE WHEN x.indisexclusion THEN pg_catalog.pg_get_constraintdef(k.oid, true) "                        \
                "WHEN x.indexprs IS NOT NULL OR x.indpred IS NOT NULL THEN (SELECT '(' || "                            \
                "string_agg(pg_catalog.pg_get_indexdef(x.indexrelid, p, true), ', ' ORDER BY p) || ')' "               \
                "FROM " KEY_PLACES " p) || "                                                                           \
                "coalesce(' WHERE ' || pg_catalog.pg_get_expr(x.indpred, x.indrelid, true), '') END, "                 \
                "CASE WHEN place = 1 THEN concat_ws(' ', " DEFERRAL ", CASE WHEN "                                     \
                "pg_catalog.row_to_json(x) ->> 'indnullsnotdistinct' = 'true' THEN 'NULLS NOT DISTINCT' END) END "     \
                "FROM roots t JOIN pg_catalog.pg_index x ON x.indrelid = t.oid "                                       \
                "JOIN pg_catalog.pg_class c ON c.oid = x.indexrelid CROSS JOIN LATERAL " KEY_PLACES " place "          \
                "LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum = x.indkey[place - 1] "        \
                "LEFT JOIN pg_catalog.pg_constraint k ON k.conindid = c.oid AND k.contype IN ('p', 'u', 'x') "         \
                "WHERE c.oid NOT IN (SELECT inhrelid FROM pg_catalog.pg_inherits) AND " condition                      \
                " ORDER BY c.relname, c.oid, place"

static const char primary_keys[] = KEYS("x.indisprimary");
static const char unique_keys[] = KEYS("NOT x.indisprimary AND (x.indisunique OR x.indisexclusion)");
static const DbObjectField key_fields[] = {TABLE_FIELDS, OBJECT_ID,         OBJECT_NAME,    OBJECT_COLUMN,
                                           OBJECT_STATE, OBJECT_DEFINITION, OBJECT_OPTIONS, OBJECT_END};

#define ACTION(code)                                                                                                   \
    "CASE " code " WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT' ELSE 'NO ACTION' END"
#define ACTIONS ACTION("k.confupdtype") ", " ACTION("k.confdeltype")

/* Triggers enforce a foreign key: its own, and those of its copies on partitions. */
static const char foreign_keys[] = WITH_TABLES
    "SELECT " TABLE_CELLS "k.oid::text, k.conname, a.attname, n.nspname, c.relname, b.attname, " ACTIONS ", "
    "CASE WHEN pg_catalog.row_to_json(k) ->> 'conenforced' = 'false' OR k.oid::text IN "
    "(SELECT unnest(ARRAY[d.oid::text, pg_catalog.row_to_json(d) ->> 'conparentid']) FROM pg_catalog.pg_constraint d "
    "JOIN pg_catalog.pg_trigger g ON g.tgconstraint = d.oid WHERE g.tgenabled::text IN " IDLE_MODES ") THEN 2 "
    "WHEN k.convalidated THEN 0 ELSE 1 END, "
    "CASE WHEN place = 1 THEN concat_ws(' ', " DEFERRAL ", CASE k.confmatchtype WHEN 'f' THEN 'MATCH FULL' END) END "
    "FROM " POSTGRESQL_RELATIONS " JOIN pg_catalog.pg_constraint k ON k.confrelid = c.oid "
    "JOIN roots t ON t.oid = k.conrelid CROSS JOIN LATERAL pg_catalog.generate_subscripts(k.conkey, 1) place "
    "JOIN pg_catalog.pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = k.conkey[place] "
    "JOIN pg_catalog.pg_attribute b ON b.attrelid = k.confrelid AND b.attnum = k.confkey[place] "
    "WHERE k.contype = 'f' AND " IS_ORIGINAL("k", "conparentid") " ORDER BY k.conname, k.oid, place";
static const DbObjectField foreign_key_fields[] = {
    TABLE_FIELDS,         OBJECT_ID,        OBJECT_NAME,      OBJECT_COLUMN, OBJECT_PARENT_SCHEMA, OBJECT_PARENT,
    OBJECT_PARENT_COLUMN, OBJECT_ON_UPDATE, OBJECT_ON_DELETE, OBJECT_STATE,  OBJECT_OPTIONS,       OBJECT_END};

#define CHECK_STATE                                                                                                    \
    "CASE WHEN pg_catalog.row_to_json(k) ->> 'conenforced' = 'false' THEN 2 WHEN k.convalidated THEN 0 ELSE 1 END"

/* The check of a domain counts as one of each column of that type. */
static const char checks[] =
    WITH_TABLES ", domains AS (SELECT oid, oid AS base FROM pg_catalog.pg_type WHERE typtype = 'd' UNION ALL "
                "SELECT d.oid, y.typbasetype FROM domains d JOIN pg_catalog.pg_type y ON y.oid = d.base "
                "WHERE y.typtype = 'd') "
                "SELECT " TABLE_CELLS "k.oid::text, k.conname, a.attname, " CHECK_STATE ", "
                "pg_catalog.pg_get_expr(k.conbin, k.conrelid, true) "
                "FROM roots t JOIN pg_catalog.pg_constraint k ON k.conrelid = t.oid "
                "LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum = ANY (k.conkey) "
                "WHERE k.contype = 'c' AND (t.part IS NULL OR k.coninhcount = 0) UNION ALL "
                "SELECT " TABLE_CELLS "k.oid::text || ' ' || a.attnum::text, k.conname, a.attname, " CHECK_STATE ", "
                "replace(pg_catalog.pg_get_expr(k.conbin, 0, true), 'VALUE', quote_ident(a.attname)) "
                "FROM roots t JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid "
                "JOIN domains d ON d.oid = a.atttypid JOIN pg_catalog.pg_constraint k ON k.contypid = d.base "
                "WHERE k.contype = 'c' AND t.part IS NULL AND t.relkind NOT IN ('v', 'm') ORDER BY 5, 4, 6";
static const DbObjectField check_fields[] = {TABLE_FIELDS, OBJECT_ID,         OBJECT_NAME, OBJECT_COLUMN,
                                             OBJECT_STATE, OBJECT_DEFINITION, OBJECT_END};

static const char views[] =
    "SELECT n.nspname, c.relname, (NOT c.relispopulated)::int, pg_catalog.pg_get_viewdef(c.oid, true), "
    "CASE WHEN c.relkind = 'm' THEN 'MATERIALIZED' ELSE (SELECT string_agg(o, ' ' ORDER BY o) "
    "FROM unnest(c.reloptions) o) END FROM " POSTGRESQL_RELATIONS " WHERE c.relkind IN ('v', 'm') AND " IN_USER_SCHEMA
    " AND " STANDS_ALONE("pg_class", "c.oid") " ORDER BY 1, 2";
static const DbObjectField view_fields[] = {OBJECT_SCHEMA,     OBJECT_NAME,    OBJECT_STATE,
                                            OBJECT_DEFINITION, OBJECT_OPTIONS, OBJECT_END};

/* A trigger does not work if its copy on any partition is disabled. Before version 13, those copies are internal. */
static const char triggers[] = WITH_TABLES
    "SELECT " TABLE_CELLS "g.oid::text, g.tgname, CASE WHEN g.tgenabled::text IN " IDLE_MODES
    " OR (t.relkind = 'p' AND EXISTS "
    "(SELECT 1 FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_trigger h ON h.oid = d.objid WHERE d.refobjid = g.oid "
    "AND d.classid = 'pg_catalog.pg_trigger'::regclass AND d.refclassid = d.classid AND h.tgenabled::text "
    "IN " IDLE_MODES ")) "
    "THEN 2 ELSE 0 END, "
    "replace(pg_catalog.pg_get_triggerdef(g.oid, true), ' EXECUTE PROCEDURE ', ' EXECUTE FUNCTION ') "
    "FROM roots t JOIN pg_catalog.pg_trigger g ON g.tgrelid = t.oid "
    "WHERE NOT g.tgisinternal AND " IS_ORIGINAL("g", "tgparentid") " ORDER BY g.tgname, g.oid";
static const DbObjectField trigger_fields[] = {TABLE_FIELDS, OBJECT_ID,         OBJECT_NAME,
                                               OBJECT_STATE, OBJECT_DEFINITION, OBJECT_END};

/* A body in another language than SQL's is made a string, so that it is compared exactly. */
static const char routines[] =
    "SELECT n.nspname, p.oid::text, p.proname, pg_catalog.oidvectortypes(p.proargtypes), "
    "(p.prorettype = 'pg_catalog.trigger'::regtype)::int, "
    "concat_ws(' ', replace(', ' || pg_catalog.pg_get_function_arguments(p.oid), ', IN ', ', '), "
    "pg_catalog.pg_get_function_result(p.oid), l.lanname, p.provolatile, p.proisstrict, p.prosecdef, "
    "quote_literal(p.proconfig::text), "
    "(SELECT concat_ws(' ', aggtransfn, aggfinalfn, quote_literal(agginitval)) FROM pg_catalog.pg_aggregate "
    "WHERE aggfnoid = p.oid), CASE WHEN l.lanname NOT IN ('sql', 'plpgsql') THEN quote_literal(p.prosrc) "
    "WHEN p.prosrc = '' THEN replace(pg_catalog.pg_get_functiondef(p.oid), '$function$', '') ELSE p.prosrc END) "
    "FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace "
    "JOIN pg_catalog.pg_language l ON l.oid = p.prolang "
    "WHERE " IN_USER_SCHEMA " AND " STANDS_ALONE("pg_proc", "p.oid") " ORDER BY 1, 3, 4";
static const DbObjectField routine_fields[] = {OBJECT_SCHEMA,          OBJECT_ID,         OBJECT_NAME, OBJECT_SIGNATURE,
                                               OBJECT_SERVES_TRIGGERS, OBJECT_DEFINITION, OBJECT_END};

static const struct {
    ObjectKind kind;
    const char *select;
    const DbObjectField *fields;
} lists[] = {
    {OBJECT_SEQUENCE, sequences, sequence_fields}, {OBJECT_PRIMARY_KEY, primary_keys, key_fields},
    {OBJECT_UNIQUE, unique_keys, key_fields},      {OBJECT_FOREIGN_KEY, foreign_keys, foreign_key_fields},
    {OBJECT_CHECK, checks, check_fields},          {OBJECT_VIEW, views, view_fields},
    {OBJECT_TRIGGER, triggers, trigger_fields},    {OBJECT_ROUTINE, routines, routine_fields},
};

static bool read_session(Db *db, ObjectCatalog *catalog, GError **error)
{
    g_autoptr(GPtrArray) rows =
        db_fetch_text(db,
                      "SELECT current_setting('server_version_num'), (current_schemas(false))[place] FROM "
                      "pg_catalog.generate_series(1, coalesce(array_upper(current_schemas(false), 1), 1)) place",
                      2, error);
    if (rows == NULL)
        return false;
    const int64_t version = rows->len > 0 ? db_cell_number(rows, 0, 0, 0) : 0;
    catalog->version = g_strdup_printf("%d", (int)(version / 100));
    for (guint i = 0; i < rows->len; i++)
        if (db_cell(rows, i, 1) != NULL)
            g_ptr_array_add(catalog->own_schemas, g_strdup(db_cell(rows, i, 1)));
    return true;
}

static bool read_objects(Db *db, G_GNUC_UNUSED const GPtrArray *tables, ObjectCatalog *catalog, GError **error)
{
    catalog->syntax = SYNTAX_POSTGRESQL;
    if (!read_session(db, catalog, error))
        return false;
    if (!object_catalog_load_owners(db, catalog, owners, error))
        return false;
    if (!object_catalog_load(db, catalog, OBJECT_SEQUENCE, numbered_columns, numbered_column_fields, error))
        return false;
    /* A definition is printed without the schemas of the search path, which the two sides need not share. */
    GString *settings = db->transaction.settings;
    const size_t before = settings->len;
    g_string_append(settings, "; SET LOCAL search_path=pg_catalog");
    bool ok = true;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(lists); i++)
        ok = object_catalog_load(db, catalog, lists[i].kind, lists[i].select, lists[i].fields, error);
    g_string_truncate(settings, before);
    return ok;
}

static char *sequence_name(const Dialect *dialect, const DbObject *sequence)
{
    const bool of_column = sequence->text[OBJECT_TABLE] != NULL;
    return sql_table(dialect, sequence->text[of_column ? OBJECT_PARENT_SCHEMA : OBJECT_SCHEMA],
                     sequence->text[OBJECT_NAME]);
}

/* Values that a session has cached are its own: the next session starts after last_value. */
static bool read_sequence(Db *db, const DbObject *sequence, SequenceState *state, GError **error)
{
    g_autofree char *name = sequence_name(db->dialect, sequence);
    g_autofree char *literal = sql_string(db->dialect, name);
    g_autofree char *select =
        postgresql_has(db, POSTGRESQL_IDENTITY)
            ? g_strdup_printf("SELECT last_value, is_called::int, seqincrement, seqmin, seqmax, seqcycle::int "
                              "FROM %s s, pg_catalog.pg_sequence WHERE seqrelid = %s::regclass",
                              name, literal)
            : g_strdup_printf(
                  "SELECT last_value, is_called::int, increment_by, min_value, max_value, is_cycled::int FROM %s",
                  name);
    g_autoptr(GPtrArray) rows = db_fetch_text(db, select, 6, error);
    if (rows == NULL && error_is(*error, ERROR_USAGE))
        return FAIL_WITHIN(error, "it needs GRANT SELECT ON SEQUENCE %s: ", name);
    if (rows != NULL && rows->len == 1)
        *state = (SequenceState){.stored = g_strdup(db_cell(rows, 0, 0)),
                                 .is_next = db_cell_number(rows, 0, 1, 0) == 0,
                                 .increment = g_strdup(db_cell(rows, 0, 2)),
                                 .minimum = g_strdup(db_cell(rows, 0, 3)),
                                 .maximum = g_strdup(db_cell(rows, 0, 4)),
                                 .cycles = db_cell_number(rows, 0, 5, 0) != 0};
    return rows != NULL;
}

/* Of all the columns that the sequence numbers, since setval() can also move it back. */
static char *last_value_sql(const ObjectCatalog *catalog, const DbObject *sequence, bool descends)
{
    g_autoptr(GString) values = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < catalog->objects->len; i++) {
        const DbObject *use = catalog->objects->pdata[i];
        if (use->kind != OBJECT_SEQUENCE || use->text[OBJECT_TABLE] == NULL || use->text[OBJECT_DEFINITION] != NULL ||
            !g_str_equal(use->text[OBJECT_PARENT], sequence->text[OBJECT_PARENT]) ||
            !g_str_equal(use->text[OBJECT_PARENT_SCHEMA], sequence->text[OBJECT_PARENT_SCHEMA]))
            continue;
        g_autofree char *column = sql_name(catalog->dialect, use->columns->pdata[0]);
        g_autofree char *table = sql_table(catalog->dialect, use->text[OBJECT_SCHEMA], use->text[OBJECT_TABLE]);
        g_string_append_printf(values, "%s(SELECT %s(%s) FROM %s)", count++ > 0 ? ", " : "", descends ? "min" : "max",
                               column, table);
    }
    return sql_fill(count == 1 ? "$::bigint" : descends ? "least($)::bigint" : "greatest($)::bigint", values->str);
}

static char *restart_sequence(const ObjectCatalog *catalog, const DbObject *sequence, const SequenceRestart *restart)
{
    g_autofree char *name = sequence_name(catalog->dialect, sequence);
    g_autofree char *literal = sql_string(catalog->dialect, name);
    g_autofree char *value =
        restart->by_columns ? last_value_sql(catalog, sequence, restart->descends) : g_strdup(restart->last_value);
    return value != NULL ? g_strdup_printf("SELECT setval(%s, %s);", literal, value) : NULL;
}

const ObjectReader postgresql_objects = {
    .read = read_objects,
    .read_sequence = read_sequence,
    .restart_sequence = restart_sequence,
};
