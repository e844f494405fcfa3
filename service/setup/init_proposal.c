#include "service/setup/init_proposal.h"

#include "checks/plan/column_lookup.h"
#include "checks/plan/table_lookup.h"
#include "common/names.h"
#include "service/setup/init_partition.h"

#define AMOUNT                                                                                                         \
    "^(amount|amt|price)|(amount|amt|price|total|balance|fee|cost|tax|revenue|discount|salary|money|金额)(cents)?$"
#define UPDATED "^(gmt|last|date)?(updated?|modified|modify|changed)(at|on|time|date|ts)?$|^mtime$|^更新时间$"

/* A key of the target may also hold its partition column, which the source lacks. */
static void propose_key(Proposal *proposal, Side side)
{
    const DbIndex *index = catalog_key(proposal->tables[side]);
    for (guint i = 0; index && i < index->columns->len; i++) {
        const char *name = index->columns->pdata[i];
        const DbColumn *column = table_paired_column(proposal->tables[SOURCE], name);
        if (!column && g_strcmp0(name, proposal->partition[TARGET]) == 0)
            continue;
        if (!column || !table_paired_column(proposal->tables[TARGET], name) || !column_name_is_printable(column)) {
            g_ptr_array_set_size(proposal->key, 0);
            return;
        }
        g_ptr_array_add(proposal->key, column->name);
    }
}

static void propose_columns(Proposal *proposal)
{
    const GPtrArray *columns = proposal->tables[SOURCE]->columns;
    for (guint i = 0; i < columns->len; i++) {
        const DbColumn *column = columns->pdata[i];
        if (type_is_number(&column->type) && column_name_matches(column, AMOUNT) &&
            !column_name_matches(column, "(id|type)$") && table_paired_column(proposal->tables[TARGET], column->name) &&
            !g_ptr_array_find(proposal->key, column->name, NULL))
            g_ptr_array_add(proposal->sums, column->name);
        const bool is_time = column->type.kind == TYPE_TIMESTAMP || column->type.kind == TYPE_INSTANT;
        if (is_time && (column->self_updating ? column_name_is_printable(column)
                                              : !proposal->updated && column_name_matches(column, UPDATED)))
            proposal->updated = column->name;
    }
}

static void propose_level(Proposal *proposal)
{
    if (proposal->sums->len > 0) {
        proposal->level = LEVEL_L3;
        proposal->reason = g_strdup_printf("holds money (%s)", (const char *)proposal->sums->pdata[0]);
    } else if (proposal->key->len > 0) {
        proposal->level = LEVEL_L2;
        proposal->reason = g_strdup("has a key, and no money");
    } else {
        proposal->level = LEVEL_L1;
        proposal->reason = g_strdup("has no key and no money");
    }
}

void init_propose(DbPool *const connections[SIDES], Proposal *proposal)
{
    g_autofree char *source = name_qualify(proposal->schema, proposal->name);
    const char *const names[SIDES] = {source, proposal->target};
    for (Side side = SOURCE; side < SIDES; side++) {
        g_autoptr(GError) error = NULL;
        const bool described = catalog_describe(connections[side], names[side], &proposal->tables[side], &error);
        if (!described || !proposal->tables[side]) {
            proposal->problem = g_strdup(error ? error->message : "its columns cannot be listed");
            return;
        }
    }
    init_propose_partition(connections[TARGET], proposal);
    for (Side side = SOURCE; side < SIDES && proposal->key->len == 0; side++)
        propose_key(proposal, side);
    propose_columns(proposal);
    propose_level(proposal);
}
