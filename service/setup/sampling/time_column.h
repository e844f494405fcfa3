/* A column whose values are times, whatever its type. */
#pragma once

#include "service/setup/sampling/sampled_side.h"

typedef enum { TIME_TYPED, TIME_EPOCH, TIME_SPELLED } TimeForm;
typedef enum { TIME_UNIT_SECOND, TIME_UNIT_HOUR, TIME_UNIT_DAY } TimeUnit;

typedef struct {
    const DbColumn *column;
    guint position;
    TimeForm form;
    TimeUnit unit;
    const char *format; /* as `partition` takes it; NULL if it is typed. Static */
    bool is_zoned;      /* in SQLite: every value is an instant, whatever the type */
    bool is_undeclared; /* in SQLite: it is TIME_TYPED by its values alone */
} TimeColumn;

/* It as a side's partition. */
PartitionColumn time_column_partition(const TimeColumn *time);

/* Whether its type, or else nearly all of its values in `rows`, are times. */
bool time_column_detect(const SampledSide *side, guint position, const GPtrArray *rows, TimeColumn *time);

/* Unix seconds, taking a zoneless time to be in `zone`. False for NULL and for placeholders such as 9999-12-31. */
bool time_column_read(const TimeColumn *time, const SampledRow *row, GTimeZone *zone, int64_t *seconds);

bool time_column_is_zoneless(const TimeColumn *time);

static inline bool time_column_is_epoch(const TimeColumn *time)
{
    return time->form == TIME_EPOCH;
}
