#include "checks/model/coverage.h"

Coverage coverage_of(const TableResult *result)
{
    const bool has_verdict = result->status == STATUS_MATCH || result->status == STATUS_DIFFER;
    if (!has_verdict || g_strcmp0(result->method, "schema") == 0)
        return (Coverage){0};
    return (Coverage){
        .level = result->level,
        .sample = result->sampled,
        .read_source = g_strcmp0(result->method, "signal") != 0,
    };
}

bool coverage_supersedes(Coverage later, Coverage earlier)
{
    if (later.level == 0)
        return false;
    if (!later.read_source)
        return !earlier.read_source;
    return later.level >= earlier.level && (later.sample >= 1 || earlier.sample <= 0);
}
