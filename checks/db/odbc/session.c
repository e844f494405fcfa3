#include "checks/db/odbc/session.h"

#include "checks/db/odbc/encoding.h"

enum { MAX_INFO_LENGTH = 1024 };

char *odbc_info_text(const OdbcSession *session, SQLUSMALLINT item)
{
    SQLWCHAR text[MAX_INFO_LENGTH + 1] = {0};
    SQLSMALLINT length = 0;
    ODBC_CALL(session, SQLGetInfo, session->connection, item, text, MAX_INFO_LENGTH, &length);
    return odbc_decode(session, text);
}

uint32_t odbc_info_bits(const OdbcSession *session, SQLUSMALLINT item)
{
    SQLUINTEGER bits = 0;
    SQLGetInfo(session->connection, item, &bits, sizeof bits, NULL);
    return bits;
}

bool odbc_is_dead(const OdbcSession *session)
{
    SQLULEN dead = SQL_CD_FALSE;
    SQLGetConnectAttr(session->connection, SQL_ATTR_CONNECTION_DEAD, &dead, 0, NULL);
    return dead == SQL_CD_TRUE;
}
