/* Broken rules in the words of an alert. No text here holds a row's value. */
#pragma once

#include "alerting/channel.h"

/* For a headline: "rule not_null:amount", or "3 rules". `broken` holds at least one RuleResult. */
char *rule_wording_subject(const GPtrArray *broken, Language language);

/* A broken rule with its count, share and origin. */
char *rule_wording_line(const RuleResult *rule, Language language);
