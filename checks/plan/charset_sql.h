/* SQL that reads text in the wrong character set, or undoes that. Each gives NULL if none is known for the engine. */
#pragma once

#include "checks/plan/conversion_sql.h"

/* The first two differ only in the bytes 0x80 to 0x9F. MySQL's latin1 is cp1252. */
typedef enum { BYTES_LATIN1, BYTES_CP1252, BYTES_GBK } ByteCharset;

/* What cp1252 has for a byte. The five that it leaves undefined stand for themselves, as in MySQL. */
gunichar cp1252_character(uint8_t byte);

/* Whether the engine exchanges many characters in one call, which keeps charset_sql_exchange_controls() short. */
bool charset_sql_has_translate(const SqlOperand *text);

/* Puts Latin-1's control character for each of cp1252's own characters; or with `to_cp1252`, the reverse. */
char *charset_sql_exchange_controls(const SqlOperand *text, bool to_cp1252);

/* The text's UTF-8, read as a character set of one byte. */
char *charset_sql_misread_utf8(const SqlOperand *text, ByteCharset charset);

/* The reverse. On MySQL the operand must be a latin1 column, and a value that is not UTF-8 stays as it is. */
char *charset_sql_recover_utf8(const SqlOperand *text, ByteCharset charset);

/* Bytes that the server hands over unconverted, as the text that they are in `charset`; and the reverse. */
char *charset_sql_decode(const SqlOperand *bytes, ByteCharset charset);
char *charset_sql_encode(const SqlOperand *text, ByteCharset charset);
