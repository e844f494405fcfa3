#include "checks/db/sqlserver/dialect.h"

#include "checks/db/generic.h"
#include "checks/db/sqlserver/catalog.h"
#include "checks/db/sqlserver/literals.h"

/* The server takes 2,100. */
enum { MAX_PARAMETERS = 2000 };

/*
 * In a deadlock the server is to end our read, not an application's write. Some drivers cut long values unless TEXTSIZE
 * is raised. Under a login's language, such as British, a datetime would read {start} as year, day, month.
 */
static bool prepare_session(Db *db, GError **error)
{
    static const char *const settings[] = {"SET DEADLOCK_PRIORITY LOW", "SET TEXTSIZE 2147483647", "SET DATEFORMAT ymd",
                                           NULL};
    return generic_try_each(db, settings, error);
}

const Dialect dialect_sql_server = {
    .name = "sqlserver",
    .name_limit = {.length = 128},
    .all_schemas = "SELECT name FROM sys.schemas",
    .quote_open = '[',
    .quote_close = ']',
    .binds_values = true,
    /* A parameter would be a datetime2, which a datetime such as 10:00:00.003 does not equal. */
    .needs_literal = type_is_moment,
    .max_list_items = GENERIC_LIST_ITEMS,
    .max_parameters = MAX_PARAMETERS,
    .with_comes_first = true,
    .prepare_session = prepare_session,
    .schema_of = "SELECT SCHEMA_NAME()",
    .append_literal = sql_server_append_literal,
    .names_only_instants = "SELECT MIN(CASE WHEN TYPE_NAME(system_type_id) = 'datetimeoffset' THEN 1 ELSE 0 END) "
                           "FROM sys.columns WHERE name = ",
    .count_rows = "COUNT_BIG(*)",
    .modulo = "($ % #)",
    .seek_row = "OFFSET $ ROWS FETCH NEXT 1 ROWS ONLY",
    .no_text_slices = true,
    .is_stored_in_order = sql_server_is_stored_in_order,
    .begin = "SET XACT_ABORT ON;\nSET QUOTED_IDENTIFIER ON;\nBEGIN TRANSACTION;",
    .identity_insert = "SET IDENTITY_INSERT $",
    /* Even under a binary collation, `=` ignores trailing spaces. */
    .exact_text = "CAST(CAST($ AS nvarchar(max)) AS varbinary(max))",
    .unpadded = "RTRIM($)",
    .can_store = sql_server_can_store,
    .can_compare = sql_server_can_compare,
};
