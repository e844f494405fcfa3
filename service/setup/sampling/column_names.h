/* What a column's name suggests. Names say what to try first, and how much evidence is enough. */
#pragma once

#include "checks/db/type.h"

typedef enum {
    NAMED_PARTITION,
    NAMED_LOAD_TIME,
    NAMED_CREATED,
    NAMED_UPDATED,
    NAMED_DELETE_MARK,
    NAMED_TEST_MARK,
    NAMED_STATUS,
    NAMED_IDENTIFIER,
    NAMED_AMOUNT,
    NAMED_SECRET,
    NAME_MEANINGS,
} NameMeaning;

/* False for a name that is not printable. */
bool column_is_named(const DbColumn *column, NameMeaning meaning);

/* Whether the name is printable, and so can be written into a config. */
bool column_name_is_printable(const DbColumn *column);

/* Whether one name holds the other, apart from case and underscores. */
bool column_names_are_alike(const DbColumn *first, const DbColumn *second);
