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

typedef enum {
    NIGHT_NOT_DUE,
    NIGHT_CLEAN,     /* every partition that was due has a verdict, and none ever found a fault */
    NIGHT_WAIVED,    /* it passes, thanks to a waiver */
    NIGHT_ACCEPTED,  /* it is not clean, and an acceptance holds */
    NIGHT_FAULTY,    /* even if it has since been fixed */
    NIGHT_UNCHECKED, /* a partition that was due has no verdict of a full check */
    NIGHT_OUTCOMES
} NightOutcome;

typedef struct {
    int64_t outcomes[NIGHT_OUTCOMES];
    int64_t timed; /* those with a deadline */
    int64_t on_time;
} NightCounts;

/* Of one verdict, or of a day's partitions together. */
typedef struct {
    int64_t rows[SIDES];
    int64_t differing; /* rows, less those in flight or waived; at L1, the difference in count */
    double sum_gap;    /* of the table's `sum_name`, as it was graded */
    bool gap_unknown;
} RowVolume;

typedef struct {
    DayGrade worst; /* of all its checks */
    DayGrade now;   /* of each partition's latest */
    int verdicts;
    Grain grain;        /* of the verdicts */
    int alerts;         /* partitions that some check graded warning or critical */
    bool differs;       /* the latest verdict of some partition is a difference */
    bool shallow;       /* some verdict is not of a full check */
    bool faulty;        /* some verdict was a difference, or had a severity */
    bool still_faulty;  /* likewise, of the latest verdicts */
    bool waived;        /* a waiver excused something in one of the latest verdicts */
    bool accepted;      /* an acceptance holds */
    bool rules_only;    /* its verdicts had no source */
    bool breaks_rules;  /* some check found a rule broken */
    RowVolume found;    /* by each partition's worst verdict */
    RowVolume current;  /* by each partition's latest verdict */
    int64_t usual_rows; /* both 0 unless a check found the size unusual */
    int64_t unusual_rows;

    int synced; /* partitions with a signal of success */
    bool missed_deadline;
    bool has_deadline;
    int failed_syncs;
    int64_t delay; /* seconds from a partition's end to its first signal of success; the day's longest */
    int64_t late;  /* likewise from its deadline */

    NightOutcome outcome; /* see nights.h for these three */
    bool timed;
    bool on_time;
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
    bool waived;       /* likewise, but under a waiver */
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
    const TableConfig *config; /* NULL if it has left the config, or is broken */
    const BrokenEntry *broken; /* the mistake that stops it, or NULL */
    const char *level;         /* "rules" if it has no source */
    const char *reason;        /* these two may be NULL */
    const char *owner;
    TrendDay *days;
    GArray *broken_rules; /* RuleTrend: those that were broken on some day */
    json_t *causes;       /* from a cause's code to its alerts */
    const char *sum_name;
    const char *differs_since; /* a partition; NULL unless the latest verdict is a difference */
    const char *streak_start;  /* the window's first verdict, if it and all after it are differences */

    int64_t watched_from; /* the wall time from which its partitions were due */
    NightCounts nights;
    NightCounts nights_before; /* of as many days before the window */
    json_t *acceptances;       /* these two are items of the review */
    json_t *waivers;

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
    char **tables; /* these two are lists of names and globs, or NULL for all */
    char **owners;
    bool without_row_values; /* read the history as if retention had deleted them */
} TrendFilter;

typedef struct {
    const Config *config;
    TrendFilter filter; /* borrowed */
    Partition first;
    guint length;      /* days */
    guint whole_days;  /* all but today */
    guint days_before; /* that the shares are compared with */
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

void trend_set_window(Trend *trend, Partition first, guint days);

/* Adds the table if it is new. The window must have been set. */
TableTrend *trend_table(Trend *trend, const char *id);

/* For use within one expression. A negative index is before the window. */
typedef struct {
    char text[PARTITION_LABEL_SIZE];
} DayLabel;

DayLabel trend_day(const Trend *trend, int64_t index);

/* The table's day that has the partition with this label; NULL outside the window. */
TrendDay *trend_day_of(const Trend *trend, const TableTrend *table, const char *partition);

/* Unix microseconds, half open. */
typedef struct {
    int64_t start;
    int64_t end;
} TimeRange;

/* When the window's days were checked and dealt with: the window, a day later. */
TimeRange trend_mornings(const Trend *trend);

bool trend_is_filtered(const Trend *trend);

const char *grade_name(DayGrade grade);
