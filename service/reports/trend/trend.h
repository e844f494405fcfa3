/* What the history holds on each table, day by day, over a window. */
#pragma once

#include "checks/model/result_json.h"
#include "service/config/tables.h"
#include "service/history/store.h"

/* Advice on a table's level and columns looks at least this far back, whatever the window. */
enum { LOOKBACK_DAYS = 28 };

typedef enum {
    GRADE_UNCHECKED,
    GRADE_MATCH,
    GRADE_MINOR,
    GRADE_LATE, /* the sync failed, or missed its deadline */
    GRADE_ERROR,
    GRADE_WARNING,
    GRADE_CRITICAL
} DayGrade;

/* Of one verdict, or of a day's partitions together. */
typedef struct {
    int64_t rows[SIDES];
    int64_t differing; /* rows, less those in flight; at L1, the difference in count */
    double sum_gap;    /* of the table's `sum_name` */
} RowVolume;

typedef struct {
    DayGrade worst; /* of all its checks */
    DayGrade now;   /* of each partition's latest */
    int verdicts;
    int alerts;         /* partitions that some check graded warning or critical */
    bool differs;       /* the latest verdict of some partition is a difference */
    bool rules_only;    /* its verdicts had no source */
    bool breaks_rules;  /* some check found a rule broken */
    RowVolume found;    /* by each partition's worst verdict */
    RowVolume current;  /* by each partition's latest verdict */
    int64_t usual_rows; /* both 0 unless a check found the size unusual */
    int64_t unusual_rows;

    bool synced;
    bool missed_deadline;
    bool has_deadline;
    int failed_syncs;
    int64_t delay; /* seconds from a partition's end to its first signal of success; the day's longest */
    int64_t late;  /* likewise from its deadline */
} TrendDay;

/* Its size is that of this side. */
static inline Side day_counted_side(const TrendDay *day)
{
    return day->rules_only ? TARGET : SOURCE;
}

/* One rule on one day, by each partition's worst outcome. */
typedef struct {
    bool tested;
    bool broken;
    bool still_broken; /* by some partition's verdict */
    RuleOrigin origin; /* unknown if its partitions disagree */
    int64_t failing;
    int64_t rows;
} RuleDay;

typedef struct {
    const char *name;
    RuleKind kind;
    RuleDay *days;
} RuleTrend;

typedef struct {
    const char *id;
    const TableConfig *config; /* NULL if it has left the config */
    const char *level;         /* "rules" if it has no source */
    const char *reason;        /* these two may be NULL */
    const char *owner;
    TrendDay *days;
    GArray *broken_rules; /* RuleTrend: those that were broken on some day */
    json_t *causes;       /* from a cause's code to its alerts */
    const char *sum_name;
    const char *differs_since; /* a partition; NULL unless the latest verdict is a difference */
    const char *streak_start;  /* the window's first verdict, if it and all after it are differences */

    int64_t lookback_days; /* with a match */
    int64_t lookback_problems;
    bool checked_before; /* it has a check before the window */
    double lookback_seconds;
    json_t *new_columns; /* that no check compares; or NULL */
    const char *columns_since;
} TableTrend;

typedef struct {
    const char *subject;
    const char *partition; /* may be empty */
    const char *problem;
    bool of_table;
    bool open;
    GTimeSpan lasted; /* until it closed, or until now */
} TrendIncident;

typedef struct {
    const Config *config;
    Partition first;
    guint length;      /* days */
    guint whole_days;  /* all but today */
    GPtrArray *tables; /* TableTrend, by id */
    GArray *incidents; /* TrendIncident: those open at some time since the window began */

    TableSet *expected_tables;
    GHashTable *by_id;
    GStringChunk *strings;
} Trend;

/* With no days or tables yet: see load.h. */
Trend *trend_new(const Config *config);
void trend_free(Trend *trend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trend, trend_free)

/* Adds the table if it is new. The window must have been set. */
TableTrend *trend_table(Trend *trend, const char *id);

/* For use within one expression. A negative index is before the window. */
typedef struct {
    char text[PARTITION_LABEL_SIZE];
} DayLabel;

DayLabel trend_day(const Trend *trend, int64_t index);

const char *grade_name(DayGrade grade);
