#include "checks/values/revision.h"

/* Revision 2 reads notations, the text and bounds of nested values, legacy character sets and SQLite's times. */
static bool changed_in_revision_2(const Comparison *comparison)
{
    const DbType *target = comparison->types[TARGET];
    return comparison->reader != NULL || comparison->kind == COMPARE_NESTED || target->notation != NOTATION_NONE ||
           target->charset != NULL || (target->dynamic && comparison->kind == COMPARE_MOMENT);
}

bool revision_affects_target(int32_t revision, const Comparison *comparison)
{
    if (revision == FIRST_CANONICAL_REVISION)
        return changed_in_revision_2(comparison);
    return revision != CANONICAL_REVISION;
}
