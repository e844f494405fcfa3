/* A rule's pattern, rewritten so that every server's regular expressions read it alike, and none backtracks far. */
#pragma once

/* Is found in a text on which a portable pattern may not agree with the rule's: one that is long, or not plain ASCII.
 */
#define UNPORTABLE_TEXT "[^0-9A-Za-z !\"#$%'()*+,./:;<=>?@_`{|}~-]|^.{129}"

/* NULL if the pattern has a part that cannot be rewritten, such as a look-ahead or a repeated group. */
char *portable_pattern(const char *pattern);
