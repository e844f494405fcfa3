#include "checks/db/mysql/fields.h"

#include "checks/db/mysql/catalog.h"

enum { BINARY_CHARSET = 63, MAX_SECOND_PLACES = 6, MAX_DECIMAL_DIGITS = 65 };

static const char *const plain_names[256] = {
    [MYSQL_TYPE_TINY] = "tinyint",  [MYSQL_TYPE_SHORT] = "smallint",  [MYSQL_TYPE_INT24] = "mediumint",
    [MYSQL_TYPE_LONG] = "int",      [MYSQL_TYPE_LONGLONG] = "bigint", [MYSQL_TYPE_YEAR] = "year",
    [MYSQL_TYPE_FLOAT] = "float",   [MYSQL_TYPE_DOUBLE] = "double",   [MYSQL_TYPE_DATE] = "date",
    [MYSQL_TYPE_NEWDATE] = "date",  [MYSQL_TYPE_JSON] = "json",       [MYSQL_TYPE_GEOMETRY] = "geometry",
    [MYSQL_TYPE_NULL] = "longtext",
};

/* MariaDB reports its own types, such as uuid and json, in extended metadata. NULL for other types. */
static char *extended_name(const MYSQL_FIELD *field)
{
    MARIADB_CONST_STRING name = {0};
    mariadb_field_attr(&name, field, MARIADB_FIELD_ATTR_DATA_TYPE_NAME);
    if (name.length == 0)
        mariadb_field_attr(&name, field, MARIADB_FIELD_ATTR_FORMAT_NAME);
    return name.length > 0 ? g_strndup(name.str, name.length) : NULL;
}

static char *text_name(const MYSQL_FIELD *field, const MARIADB_CHARSET_INFO *charset)
{
    if (field->charsetnr == BINARY_CHARSET)
        return g_strdup("longblob");
    if (field->flags & (ENUM_FLAG | SET_FLAG))
        return g_strdup(field->flags & ENUM_FLAG ? "enum" : "set");
    if (field->type != MYSQL_TYPE_STRING && field->type != MYSQL_TYPE_VAR_STRING)
        return g_strdup("longtext");
    return g_strdup_printf("%s(%lu)", field->type == MYSQL_TYPE_STRING ? "char" : "varchar",
                           field->length / (charset != NULL ? charset->char_maxlen : 4));
}

static char *type_name(const MYSQL_FIELD *field, const MARIADB_CHARSET_INFO *charset)
{
    const bool is_unsigned = field->flags & UNSIGNED_FLAG;
    const unsigned places = MIN(field->decimals, MAX_SECOND_PLACES);
    switch (field->type) {
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
        return g_strdup_printf("decimal(%lu,%u)",
                               MIN(field->length - !is_unsigned - (field->decimals > 0), MAX_DECIMAL_DIGITS),
                               field->decimals);
    case MYSQL_TYPE_BIT:
        return g_strdup_printf("bit(%lu)", field->length);
    case MYSQL_TYPE_TIME:
        return g_strdup_printf("time(%u)", places);
    case MYSQL_TYPE_DATETIME:
        return g_strdup_printf("datetime(%u)", places);
    case MYSQL_TYPE_TIMESTAMP:
        return g_strdup_printf("timestamp(%u)", places);
    default:
        if (plain_names[(uint8_t)field->type] == NULL)
            return text_name(field, charset);
        return g_strconcat(plain_names[(uint8_t)field->type], is_unsigned ? " unsigned" : "", NULL);
    }
}

DbColumn *mysql_field_column(const MYSQL_FIELD *field)
{
    const MARIADB_CHARSET_INFO *charset = mariadb_get_charset_by_nr(field->charsetnr);
    g_autofree char *name = extended_name(field);
    if (name == NULL)
        name = type_name(field, charset);
    return mysql_catalog_column(field->name, name, charset != NULL ? charset->csname : NULL);
}
