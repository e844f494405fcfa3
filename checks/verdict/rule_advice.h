/* Gathers the column rules that would allow each cause, so that its advice ends in one setting to paste. */
#pragma once

#include "checks/plan/conversion_sql.h"
#include "checks/plan/plan.h"

typedef struct RuleAdvice RuleAdvice;

RuleAdvice *rule_advice_new(const Plan *plan);
void rule_advice_free(RuleAdvice *advice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuleAdvice, rule_advice_free)

/* The settings of a column rule. It owns its SQL. */
typedef struct {
    const char *target;
    char *sql[SIDES];
    int32_t scale;  /* or UNBOUNDED */
    int32_t digits; /* likewise */
    bool truncates;
} AdvisedRule;

static inline AdvisedRule advised_rule_empty(void)
{
    return (AdvisedRule){.scale = UNBOUNDED, .digits = UNBOUNDED};
}

void advised_rule_clear(AdvisedRule *rule);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AdvisedRule, advised_rule_clear)

/* {column}, on a side's engine. */
SqlOperand advised_rule_operand(const Plan *plan, size_t column, Side side);

/* A rule with neither SQL nor a target says that none is known. `code` is static. */
void rule_advice_add(RuleAdvice *advice, const char *code, size_t column, const AdvisedRule *rule);

/* Appends to the advice of those causes, which the result must have. */
void rule_advice_report(const RuleAdvice *advice, TableResult *result);
