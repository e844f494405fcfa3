#include "service/setup/init.h"

#include "common/interrupt.h"
#include "service/setup/init_pairs.h"
#include "service/setup/init_proposal.h"
#include "service/setup/init_rules.h"
#include "service/setup/init_text.h"

static bool propose_all(DbPool *const connections[SIDES], const GPtrArray *proposals, GError **error)
{
    bool any = false;
    for (guint i = 0; i < proposals->len; i++) {
        Proposal *proposal = proposals->pdata[i];
        if (!proposal->problem)
            init_propose(connections, proposal);
        if (!interrupt_sleep(0, error))
            return false;
        any = any || !proposal->problem;
    }
    if (proposals->len == 0)
        return FAIL(error, ERROR_USAGE, "the source has no tables: does its URL name the right database?");
    const Proposal *first = proposals->pdata[0];
    return any || FAIL(error, ERROR_USAGE, "no table could be paired. The first, %s: %s", first->name, first->problem);
}

char *init_propose_config(const ConnectionSpec specs[SIDES], const char *const passwords[SIDES], GError **error)
{
    g_autoptr(DbPool) source = db_pool_new(&specs[SOURCE]);
    g_autoptr(DbPool) target = db_pool_new(&specs[TARGET]);
    DbPool *const connections[SIDES] = {source, target};
    g_autoptr(GPtrArray) proposals = init_pair_tables(connections, error);
    if (!proposals)
        return NULL;
    if (!propose_all(connections, proposals, error))
        return NULL;
    if (!init_propose_rules(source, proposals, error))
        return NULL;
    return init_config_text(connections, passwords, proposals);
}
