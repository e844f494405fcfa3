/* Values and counts as people read them. */
#pragma once

#include "checks/values/codec.h"

/* As it is stored; NULL for NULL. Binary, and text that is not valid, is 0x and hex. */
char *show_value(Codec *codec, const Value *value);
char *show_canon(const Comparison *comparison, const Canon *canon);

/* Cuts long texts down to the part around their first difference, marking each cut with …. Either may be NULL. */
void show_excerpt(char *texts[SIDES]);

/* For use within one expression: printf("%s", show_count(n).text). */
typedef struct {
    char text[48];
} Shown;

Shown show_count(int64_t count); /* 1,234 */
Shown show_rows(int64_t count);  /* 1 row; 1,234 rows */
Shown show_share(double part, double whole);
Shown show_span(int64_t seconds); /* 8 h; 5 h 30 min */
