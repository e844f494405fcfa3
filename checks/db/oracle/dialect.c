#include "checks/db/oracle/dialect.h"

#include "checks/db/generic.h"
#include "checks/db/oracle/catalog.h"
#include "checks/db/oracle/literals.h"

#define ORACLE_SET_OFFSET "ALTER SESSION SET TIME_ZONE = '$'"
#define DAMENG_SET_OFFSET "SET TIME ZONE '$'"

/* For SQLcl, SQL*Plus and DIsql. The first statement that writes begins the transaction. */
#define SCRIPT_SETTINGS "WHENEVER SQLERROR EXIT FAILURE ROLLBACK\nSET AUTOCOMMIT OFF\nSET DEFINE OFF"

enum { MAX_PARAMETERS = 2000 };

static bool use_utc(Db *db, GError **error)
{
    g_autofree char *statement = sql_set_offset(db->dialect, 0);
    return db_execute(db, statement, error);
}

static bool prepare_oracle(Db *db, GError **error)
{
    if (!db_execute(db, "ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,'", error))
        return false;
    return use_utc(db, error);
}

/* ODBC's timestamp has no zone, so the driver would drop it. */
static char *read_expression(const DbType *type, const char *expression)
{
    return sql_fill(type->kind == TYPE_INSTANT ? "SYS_EXTRACT_UTC($)" : "$", expression);
}

/*
 * Against a TIMESTAMP parameter the server converts a DATE column, and so cannot use its index. Against a VARCHAR2
 * parameter, a CHAR column's padding counts.
 */
static bool needs_literal(const DbType *type)
{
    return type_is_moment(type) || type->padded;
}

/* The count is selected as text, since a driver may pass a NUMBER with no precision through a float. */
#define SHARED_MEMBERS                                                                                                 \
    .quote_open = '"', .quote_close = '"', .binds_values = true, .needs_literal = needs_literal,                       \
    .max_list_items = GENERIC_LIST_ITEMS, .max_parameters = MAX_PARAMETERS,                                            \
    .schema_of = "SELECT " ORACLE_OWN_SCHEMA " FROM DUAL", .read_expression = read_expression,                         \
    .reads_instants_in_utc = true, .count_rows = "TO_CHAR(COUNT(*))", .modulo = "MOD($, #)", .no_text_slices = true,   \
    .is_stored_in_order = oracle_is_stored_in_order

const Dialect dialect_oracle = {
    .name = "oracle",
    .name_limit = {.length = 128, .in_bytes = true},
    .all_schemas = "SELECT username FROM all_users",
    SHARED_MEMBERS,
    .prepare_session = prepare_oracle,
    .append_literal = oracle_append_literal,
    .set_offset = ORACLE_SET_OFFSET,
    .seek_row = "OFFSET $ ROWS FETCH NEXT 1 ROWS ONLY",
    .begin = SCRIPT_SETTINGS "\nALTER SESSION SET NLS_COMP = BINARY;\nALTER SESSION SET TIME_ZONE = '+00:00';",
    .wraps_lines = true,
    .can_store = oracle_can_store,
    .can_compare = oracle_can_compare,
};

/* A database may have been created to ignore case. */
const Dialect dialect_dameng = {
    .name = "dameng",
    .name_limit = {.length = 128, .in_bytes = true},
    .all_schemas = "SELECT username FROM all_users",
    SHARED_MEMBERS,
    .prepare_session = use_utc,
    .append_literal = dameng_append_literal,
    .set_offset = DAMENG_SET_OFFSET,
    .seek_row = "LIMIT 1 OFFSET $",
    .begin = SCRIPT_SETTINGS "\nSET TIME ZONE '+00:00';",
    .identity_insert = "SET IDENTITY_INSERT $",
    .exact_text = "RAWTOHEX($)",
    .unpadded = "RTRIM($)",
    .can_store = dameng_can_store,
    .can_compare = dameng_can_compare,
};
