/*
 * Each row is a story: the events that a partition goes through, and what must hold after them. Events are words:
 *
 *   success running failed invalid   a new signal               flush     Redis loses it
 *   match differ critical minor      a check at L3 ...          error     ... that could not run
 *   match/L1 match/sample            ... that asked for less    noredis   Redis could not be read
 *   match/count                      ... against the signal     /forced   ... with --force
 *   differ/same error/same           ... that found what was accepted
 *   match/old                        ... that began before the latest signal
 *   match/unsure                     ... at whose end the signal was gone
 *   match/stale                      ... that began before the latest request or change of settings
 *   late reported                    the alert of a missed deadline, or of a failed sync
 *   accept time later idle published corrected asked            the other events
 *   @5                               the clock says 05:00, counted from the partition's end
 */
#include "service/schedule/state_machine.h"
#include "tests/unit/unit.h"

#define END (INT64_C(1798156800) * G_USEC_PER_SEC)
#define AT(hours) (END + (hours)*G_TIME_SPAN_HOUR)
#define COMMON_RULES .publishes = true, .start = AT(-24), .end = END, .retry_after = 2 * G_TIME_SPAN_MINUTE

static const PartitionRules signalled = {COMMON_RULES,     .has_signal = true, .scheduled = true,
                                         .revisits = true, .deadline = AT(4),  .source_until = AT(48)};
static const PartitionRules timed = {COMMON_RULES, .scheduled = true, .check_time = AT(2), .source_until = INT64_MAX};
static const PartitionRules by_the_day = {COMMON_RULES, .has_signal = true, .scheduled = true, .check_time = AT(2),
                                          .source_until = INT64_MAX};
static const PartitionRules timed_revisits = {COMMON_RULES, .scheduled = true, .revisits = true, .check_time = AT(2),
                                              .source_until = AT(48)};
static const PartitionRules other_weekday = {COMMON_RULES, .has_signal = true, .source_until = INT64_MAX};

typedef struct {
    const PartitionRules *rules;
    PartitionState state;
    Signal in_redis;
    Signal before_latest;
    int64_t now;
    int last_id;
} Story;

static void happen(Story *story, PartitionEvent event)
{
    story->state = partition_next_state(&story->state, &event, story->rules, story->now);
}

static bool play_signal(Story *story, const char *word)
{
    for (SignalStatus status = SIGNAL_RUNNING; status <= SIGNAL_INVALID; status++) {
        if (!g_str_equal(word, signal_status_name(status)))
            continue;
        story->before_latest = story->state.sync;
        story->in_redis = (Signal){.status = status, .rows = COUNT_UNKNOWN, .as_of = story->now};
        g_snprintf(story->in_redis.sync_id, sizeof story->in_redis.sync_id, "sync %d", ++story->last_id);
        happen(story, (PartitionEvent){.kind = PARTITION_SIGNALLED, .signal = &story->in_redis});
        return true;
    }
    return false;
}

static void play_check(Story *story, const char *word)
{
    static const struct {
        const char *word;
        CheckKind kind;
        Status status;
        Severity severity;
    } outcomes[] = {
        {"match", KIND_CHECK, STATUS_MATCH, SEVERITY_NONE},
        {"minor", KIND_CHECK, STATUS_DIFFER, SEVERITY_MINOR},
        {"differ", KIND_CHECK, STATUS_DIFFER, SEVERITY_WARNING},
        {"critical", KIND_CHECK, STATUS_DIFFER, SEVERITY_CRITICAL},
        {"error", KIND_CHECK, STATUS_ERROR, SEVERITY_CRITICAL},
        {"noredis", KIND_CHECK, STATUS_ERROR, SEVERITY_CRITICAL},
        {"late", KIND_MISSED_DEADLINE, STATUS_WAITING, SEVERITY_CRITICAL},
        {"reported", KIND_FAILED_SYNC, STATUS_WAITING, SEVERITY_CRITICAL},
    };
    size_t i = 0;
    while (!g_str_has_prefix(word, outcomes[i].word))
        assert_in_range(++i, 0, G_N_ELEMENTS(outcomes) - 1);
    const bool at_l1 = strstr(word, "/L1");
    const bool sampled = strstr(word, "/sample");
    const bool by_signal = strstr(word, "/count");
    const Signal *sync = strstr(word, "/old") ? &story->before_latest : &story->state.sync;
    CheckReport check = {
        .summary = {.id = ++story->last_id,
                    .kind = outcomes[i].kind,
                    .status = outcomes[i].status,
                    .severity = outcomes[i].severity,
                    .coverage = {.level = at_l1 || by_signal ? LEVEL_L1 : LEVEL_L3,
                                 .sample = sampled ? 0.5 : 1,
                                 .read_source = !by_signal},
                    .as_of = MAX(sync->as_of, story->state.revisit_as_of),
                    .started_at = story->now},
        .asked_for_less = at_l1 || sampled,
        .quiet = strstr(word, "/quiet"),
        .signal_lost = strstr(word, "/forced") && story->in_redis.status == SIGNAL_NONE,
        .unconfirmed = strstr(word, "/unsure"),
        .within_accepted = strstr(word, "/same") || outcomes[i].severity == SEVERITY_NONE,
        .revisit_as_of = story->state.revisit_as_of,
        .recheck = strstr(word, "/stale") ? 0 : story->state.recheck,
        .requested_at = strstr(word, "/stale") ? 0 : story->state.requested_at,
    };
    if (!g_str_equal(word, "noredis"))
        g_strlcpy(check.summary.sync_id, sync->sync_id, sizeof check.summary.sync_id);
    happen(story, (PartitionEvent){.kind = PARTITION_CHECKED, .check = &check});
}

static void play_word(Story *story, const char *word)
{
    if (*word == '@') {
        story->now = AT(g_ascii_strtoll(word + 1, NULL, 10));
    } else if (g_str_equal(word, "flush")) {
        story->in_redis = signal_none();
    } else if (g_str_equal(word, "accept")) {
        Acceptance acceptance = partition_acceptable(&story->state, story->rules, story->now);
        acceptance.id = ++story->last_id;
        happen(story, (PartitionEvent){.kind = PARTITION_ACCEPTED, .acceptance = acceptance});
    } else if (g_str_equal(word, "time")) {
        happen(story, (PartitionEvent){.kind = PARTITION_FELL_DUE});
    } else if (g_str_equal(word, "later")) {
        happen(story, (PartitionEvent){.kind = PARTITION_UPDATED_LATER, .later_sync.as_of = story->now});
    } else if (g_str_equal(word, "idle")) {
        happen(story, (PartitionEvent){.kind = PARTITION_NOTHING_OWED, .due_at = story->state.due_at});
    } else if (g_str_equal(word, "published")) {
        happen(story, (PartitionEvent){.kind = PARTITION_PUBLISHED, .attempt_id = story->state.attempt.id});
    } else if (g_str_equal(word, "corrected")) {
        happen(story, (PartitionEvent){.kind = PARTITION_CLOCK_CORRECTED});
    } else if (g_str_equal(word, "changed")) {
        happen(story, (PartitionEvent){.kind = PARTITION_SETTINGS_CHANGED});
    } else if (g_str_equal(word, "lapsed")) {
        happen(story, (PartitionEvent){.kind = PARTITION_WAIVER_ENDED});
    } else if (g_str_equal(word, "asked")) {
        happen(story, (PartitionEvent){.kind = PARTITION_CHECK_REQUESTED});
    } else if (!play_signal(story, word)) {
        play_check(story, word);
    }
}

static Story play(const PartitionRules *rules, const char *events)
{
    Story story = {.rules = rules, .in_redis = signal_none(), .now = AT(1)};
    g_auto(GStrv) words = g_strsplit(events, " ", -1);
    for (char **word = words; *word; word++)
        play_word(&story, *word);
    return story;
}

static Action action_after(const Story *story, ActionOptions options)
{
    return partition_action(&story->state, &story->in_redis, story->rules, options, story->now);
}

TEST(what_tick_and_run_do)
{
    static const struct {
        const PartitionRules *rules;
        const char *events;
        Action tick;
        Action run;
    } rows[] = {
        {&signalled, "", ACTION_NONE, ACTION_WAIT},
        {&signalled, "running", ACTION_NONE, ACTION_WAIT},
        {&signalled, "success", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success match", ACTION_NONE, ACTION_CHECK},
        {&signalled, "success match success", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success match/L1", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success differ/L1", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success differ/sample @50 match/count", ACTION_NONE, ACTION_CHECK},
        {&signalled, "success success match/old", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "match/forced success", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "failed", ACTION_REPORT_SIGNAL, ACTION_REPORT_SIGNAL},
        {&signalled, "failed reported", ACTION_NONE, ACTION_SHOW_SIGNAL},
        {&signalled, "invalid", ACTION_REPORT_SIGNAL, ACTION_REPORT_SIGNAL},
        {&signalled, "invalid error @9", ACTION_NONE, ACTION_SHOW_SIGNAL},

        /* Redis loses the signal */
        {&signalled, "success flush", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success match flush", ACTION_NONE, ACTION_WAIT},
        {&signalled, "success error flush @2", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success flush match/unsure", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success match flush differ/unsure", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "failed flush", ACTION_REPORT_SIGNAL, ACTION_REPORT_SIGNAL},
        {&signalled, "success noredis", ACTION_CHECK, ACTION_CHECK},

        /* Retries */
        {&signalled, "success error", ACTION_NONE, ACTION_CHECK},
        {&signalled, "success error @2", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success error/quiet @2", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success match error/quiet @2", ACTION_NONE, ACTION_CHECK},
        {&signalled, "success differ error match/L1 @2", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success differ error @50 match/count", ACTION_NONE, ACTION_CHECK},

        /* Deadlines */
        {&signalled, "@4 time", ACTION_REPORT_LATE, ACTION_WAIT},
        {&signalled, "running @4 time", ACTION_REPORT_LATE, ACTION_WAIT},
        {&signalled, "@4 time late", ACTION_NONE, ACTION_WAIT},
        {&signalled, "@4 time success", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success match @4 time", ACTION_NONE, ACTION_CHECK},
        {&signalled, "failed reported running @4 time", ACTION_NONE, ACTION_WAIT},
        {&signalled, "noredis @2 idle @4 time", ACTION_REPORT_LATE, ACTION_WAIT},
        {&signalled, "success error running @2 idle @4 time", ACTION_REPORT_LATE, ACTION_WAIT},
        {&signalled, "match/L1/forced @4 time", ACTION_REPORT_LATE, ACTION_WAIT},
        {&signalled, "@-9000 critical/forced @4 time", ACTION_REPORT_LATE, ACTION_WAIT},

        /* Revisits */
        {&signalled, "success match @25 later", ACTION_REVISIT, ACTION_CHECK},
        {&signalled, "success match @25 later match", ACTION_NONE, ACTION_CHECK},
        {&signalled, "success match @49 later", ACTION_NONE, ACTION_CHECK},
        {&signalled, "later idle @4 time", ACTION_REPORT_LATE, ACTION_WAIT},
        {&signalled, "@4 time @5 later", ACTION_REPORT_LATE, ACTION_WAIT},
        {&timed_revisits, "later match", ACTION_NONE, ACTION_CHECK},
        {&signalled, "@4 time late @25 later", ACTION_NONE, ACTION_WAIT},
        {&signalled, "success match running @25 later", ACTION_NONE, ACTION_WAIT},

        /* Set times */
        {&timed, "", ACTION_NONE, ACTION_CHECK},
        {&timed, "@2 time", ACTION_CHECK, ACTION_CHECK},
        {&timed, "match @2 time", ACTION_CHECK, ACTION_CHECK},
        {&timed, "@3 match time", ACTION_NONE, ACTION_CHECK},
        {&timed, "@2 time match/L1", ACTION_CHECK, ACTION_CHECK},
        {&by_the_day, "success", ACTION_WAIT, ACTION_CHECK},
        {&by_the_day, "success @2", ACTION_CHECK, ACTION_CHECK},
        {&other_weekday, "success", ACTION_NONE, ACTION_CHECK},

        /* A clock that ran ahead */
        {&signalled, "success differ/L1 @9000 match/count @1", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "@26 time noredis @3 idle @4", ACTION_REPORT_LATE, ACTION_WAIT},
        {&timed, "@26 time error @1 match @2", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success @9000 error @1", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "success @9000 match/count @1", ACTION_CHECK, ACTION_CHECK},
        {&signalled, "@25 time late @1 corrected @4 time", ACTION_REPORT_LATE, ACTION_WAIT},
        {&signalled, "@25 time late @5 corrected time", ACTION_NONE, ACTION_WAIT},
        {&timed, "@25 time match @1 corrected", ACTION_NONE, ACTION_CHECK},
        {&timed, "@25 time differ @1 corrected @2 time", ACTION_CHECK, ACTION_CHECK},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const Story story = play(rows[i].rules, rows[i].events);
        const Action tick = action_after(&story, (ActionOptions){.trigger = TRIGGER_TICK});
        const Action run = action_after(&story, (ActionOptions){.trigger = TRIGGER_RUN});
        if (tick != rows[i].tick || run != rows[i].run)
            fail_msg("after \"%s\", tick's action is %d and run's is %d", rows[i].events, tick, run);
        assert_int_equal(action_after(&story, (ActionOptions){.trigger = TRIGGER_RUN, .force = true}), ACTION_CHECK);
    }
}

TEST(what_happens_without_redis)
{
    static const struct {
        const char *events;
        ActionOptions options;
        Action action;
    } rows[] = {
        {"", {.trigger = TRIGGER_RUN}, ACTION_REPORT_NO_REDIS},
        {"", {.trigger = TRIGGER_RUN, .force = true}, ACTION_CHECK},
        {"@4 time", {.trigger = TRIGGER_TICK}, ACTION_REPORT_NO_REDIS},
        {"success match differ", {.trigger = TRIGGER_TICK}, ACTION_WAIT},
        {"success match", {.trigger = TRIGGER_REVISIT}, ACTION_NONE},
        {"success match @25 later", {.trigger = TRIGGER_REVISIT, .force = true}, ACTION_REVISIT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const Story story = play(&signalled, rows[i].events);
        assert_int_equal(partition_action(&story.state, NULL, &signalled, rows[i].options, story.now), rows[i].action);
    }
}

TEST(what_the_gate_shows)
{
    static const struct {
        const PartitionRules *rules;
        const char *events;
        const char *gate; /* its status, or "accepted" */
    } rows[] = {
        {&signalled, "", "waiting"},
        {&signalled, "success", "waiting"},
        {&signalled, "success match", "match"},
        {&signalled, "success match success", "waiting"},
        {&signalled, "success differ success match", "match"},
        {&signalled, "success success match/old", "waiting"},
        {&signalled, "success match invalid", "error"},
        {&signalled, "running match/forced", "waiting"},
        {&signalled, "@-9000 match/forced @1", "waiting"},

        /* Redis loses the signal */
        {&signalled, "success match flush", "match"},
        {&signalled, "success flush match/unsure", "waiting"},
        {&signalled, "success match flush differ/unsure", "waiting"},
        {&signalled, "success error accept flush differ/unsure", "error"},
        {&signalled, "success differ accept flush differ/unsure/same", "accepted"},
        {&signalled, "success match running flush", "waiting"},
        {&signalled, "success match success flush", "waiting"},
        {&signalled, "success match running flush error/forced", "waiting"},
        {&signalled, "success match running flush match/forced", "match"},

        /* Coverage */
        {&signalled, "success match/L1", "waiting"},
        {&signalled, "success match/sample", "waiting"},
        {&signalled, "success match match/L1", "match"},
        {&signalled, "success match minor/L1", "waiting"},
        {&signalled, "success match differ/L1", "differ"},
        {&signalled, "success differ match/L1", "differ"},
        {&signalled, "success differ match/sample", "differ"},
        {&signalled, "success differ/sample", "differ"},
        {&signalled, "success differ/L1 match/L1", "waiting"},
        {&signalled, "success differ match", "match"},
        {&signalled, "success @50 match/count", "match"},
        {&signalled, "success @50 match/count @1", "waiting"},
        {&signalled, "success differ @50 match/count", "differ"},
        {&signalled, "success differ @50 critical/count match/count", "differ"},
        {&signalled, "success @50 differ/count match/count", "match"},

        /* An error changes only the attempt */
        {&signalled, "success error", "error"},
        {&signalled, "success match error", "match"},
        {&signalled, "success differ error", "differ"},
        {&signalled, "success differ error @50 match/count", "differ"},
        {&signalled, "success differ noredis match/L1", "differ"},
        {&signalled, "success match success error", "error"},
        {&signalled, "success match @25 later error", "error"},
        {&signalled, "success match @25 later error noredis", "error"},
        {&timed, "@2 match error", "error"},
        {&timed, "@2 differ error", "differ"},
        {&timed, "@2 differ error match/L1", "differ"},

        /* An acceptance names what it accepts */
        {&signalled, "accept @4 time late", "accepted"},
        {&signalled, "accept success", "waiting"},
        {&signalled, "failed accept reported", "accepted"},
        {&signalled, "success accept error", "accepted"},
        {&signalled, "success accept differ", "differ"},
        {&signalled, "success error accept error/same", "accepted"},
        {&signalled, "success error accept error", "error"},
        {&signalled, "success error accept match/L1", "accepted"},
        {&signalled, "success error accept differ", "differ"},
        {&signalled, "success differ accept differ/same", "accepted"},
        {&signalled, "success differ accept error flush", "accepted"},
        {&signalled, "success differ accept differ", "differ"},
        {&signalled, "success differ accept differ/L1", "differ"},
        {&signalled, "success differ accept running", "waiting"},
        {&timed, "@2 differ accept match differ/same", "differ"},
        {&timed, "@2 error accept critical", "differ"},
        {&timed, "@2 differ error accept differ/same", "accepted"},
        {&timed, "@2 match accept error", "error"},

        /* A clock that ran ahead */
        {&timed, "@25 time match @1 corrected", "waiting"},
        {&timed, "@25 time differ @1 corrected", "differ"},
        {&signalled, "success @25 match @1 corrected", "match"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const Story story = play(rows[i].rules, rows[i].events);
        const Gate gate = partition_gate(&story.state, story.rules, story.now);
        const char *shown = gate.accepted ? "accepted" : status_name(gate.status);
        if (!g_str_equal(shown, rows[i].gate))
            fail_msg("after \"%s\", the gate shows %s", rows[i].events, shown);
        assert_int_equal(gate.status == STATUS_WAITING, gate.waiting_for != WAITING_FOR_NOTHING);
    }
}

/* Does what tick asks, with that outcome for each check. False once it asks for nothing that reads or alerts. */
static bool obey_tick(Story *story, const char *outcome)
{
    g_autofree char *check = g_strconcat(outcome, story->now > story->rules->source_until ? "/count" : NULL, NULL);
    switch (action_after(story, (ActionOptions){.trigger = TRIGGER_TICK})) {
    case ACTION_CHECK:
    case ACTION_REVISIT:
        play_word(story, check);
        return true;
    case ACTION_REPORT_SIGNAL:
        play_word(story, story->state.sync.status == SIGNAL_FAILED ? "reported" : "error");
        return true;
    case ACTION_REPORT_LATE:
        play_word(story, "late");
        return true;
    default:
        return false;
    }
}

static void assert_tick_comes_to_rest(const Story *story, GString *events, int more)
{
    static const char *const outcomes[] = {"match", "minor", "differ", "error"};
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        Story ticking = *story;
        for (int actions = 0; obey_tick(&ticking, outcomes[i]); actions++)
            if (actions == 2)
                fail_msg("after \"%s\", tick goes on for ever if checks give %s", events->str, outcomes[i]);
        if (partition_gate(&ticking.state, ticking.rules, ticking.now).waiting_for == WAITING_FOR_REQUESTED_CHECK &&
            !ticking.state.due_at)
            fail_msg("after \"%s\", the gate waits for a check that tick will not make", events->str);
    }
    static const char *const words[] = {
        "success",  "running",      "failed",        "invalid",       "flush",   "match", "differ", "error",
        "minor/L1", "match/sample", "differ/sample", "differ/unsure", "noredis", "time",  "later",  "corrected",
        "@1",       "@5",           "@50",           "changed",       "lapsed",  "asked"};
    const size_t length = events->len;
    for (size_t i = 0; more > 0 && i < G_N_ELEMENTS(words); i++) {
        Story next = *story;
        play_word(&next, words[i]);
        assert_tick_comes_to_rest(&next, g_string_append(g_string_append_c(events, ' '), words[i]), more - 1);
        g_string_truncate(events, length);
    }
}

/* A partition that tick checked again each minute would keep production busy all day. */
TEST(after_any_four_events_tick_comes_to_rest)
{
    const PartitionRules *const all_rules[] = {&signalled, &timed, &timed_revisits, &by_the_day};
    g_autoptr(GString) events = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(all_rules); i++) {
        const Story story = play(all_rules[i], "");
        assert_tick_comes_to_rest(&story, g_string_assign(events, all_rules[i]->has_signal ? "signalled:" : "timed:"),
                                  4);
    }
}

TEST(a_change_of_settings_or_waivers_is_owed_one_check_that_saw_it)
{
    static const struct {
        const PartitionRules *rules;
        const char *events;
        Action tick;
    } rows[] = {
        {&signalled, "success differ changed", ACTION_CHECK},
        {&signalled, "success differ changed differ", ACTION_NONE},
        {&signalled, "success differ changed differ/stale", ACTION_CHECK},
        {&signalled, "success differ changed differ/L1", ACTION_CHECK},
        {&signalled, "success differ changed error", ACTION_NONE},
        {&signalled, "success differ changed error @5", ACTION_CHECK},
        {&signalled, "success differ changed running", ACTION_NONE},
        {&signalled, "differ/forced changed", ACTION_CHECK},
        {&signalled, "success match lapsed", ACTION_CHECK},
        {&timed, "differ changed", ACTION_NONE},
        {&timed, "@3 time differ changed", ACTION_CHECK},
        {&timed_revisits, "@3 time differ later differ changed", ACTION_CHECK},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const Story story = play(rows[i].rules, rows[i].events);
        if (action_after(&story, (ActionOptions){.trigger = TRIGGER_TICK}) != rows[i].tick)
            fail_msg("after \"%s\"", rows[i].events);
    }
}

TEST(a_requested_check_shuts_the_gate_until_one_that_began_later)
{
    static const struct {
        const PartitionRules *rules;
        const char *events;
        const char *gate; /* its status, or "accepted" */
        Action tick;
    } rows[] = {
        /* Whatever stood before */
        {&signalled, "success asked", "waiting", ACTION_CHECK},
        {&signalled, "success match asked", "waiting", ACTION_CHECK},
        {&signalled, "success differ asked", "waiting", ACTION_CHECK},
        {&signalled, "success error asked", "waiting", ACTION_CHECK},
        {&signalled, "success match flush asked", "waiting", ACTION_CHECK},
        {&signalled, "match/forced asked", "waiting", ACTION_CHECK},
        {&other_weekday, "success asked", "waiting", ACTION_CHECK},
        {&by_the_day, "success asked", "waiting", ACTION_CHECK},
        {&timed, "asked", "waiting", ACTION_CHECK},

        /* What answers it */
        {&signalled, "success match asked asked asked match", "match", ACTION_NONE},
        {&signalled, "success match asked differ", "differ", ACTION_NONE},
        {&signalled, "success match asked match asked", "waiting", ACTION_CHECK},
        {&signalled, "success asked match/stale", "waiting", ACTION_CHECK},
        {&signalled, "success match asked error/stale", "waiting", ACTION_CHECK},
        {&signalled, "success match asked match/L1", "waiting", ACTION_CHECK},
        {&signalled, "success differ asked match/sample", "waiting", ACTION_CHECK},
        {&signalled, "success match asked match/unsure", "waiting", ACTION_CHECK},
        {&signalled, "success match asked success match/old", "waiting", ACTION_CHECK},
        {&signalled, "success differ asked @50 match/count", "differ", ACTION_NONE},
        {&timed, "asked match", "match", ACTION_NONE},
        {&timed, "asked match @2 time", "match", ACTION_CHECK},
        {&timed, "differ asked changed", "waiting", ACTION_CHECK},
        {&timed, "@25 time match asked @1 corrected", "waiting", ACTION_CHECK},

        /* A load that may be unfinished is neither checked nor called late */
        {&signalled, "@5 asked", "waiting", ACTION_NONE},
        {&signalled, "success match running asked", "waiting", ACTION_NONE},
        {&signalled, "success match asked running", "waiting", ACTION_NONE},
        {&signalled, "failed reported asked", "waiting", ACTION_NONE},
        {&other_weekday, "running asked success", "waiting", ACTION_CHECK},
        {&signalled, "running asked success match", "match", ACTION_NONE},

        /* An error brings no pass back, and is retried with back-off */
        {&signalled, "success match asked error", "error", ACTION_NONE},
        {&signalled, "success match asked error @5", "error", ACTION_CHECK},
        {&signalled, "success match asked error @5 match", "match", ACTION_NONE},
        {&signalled, "success differ asked error", "differ", ACTION_NONE},
        {&signalled, "success match asked noredis @5", "waiting", ACTION_CHECK},

        /* An acceptance waits for it, unless it is made after it */
        {&signalled, "success differ accept asked", "waiting", ACTION_CHECK},
        {&signalled, "success differ accept asked differ/same", "accepted", ACTION_NONE},
        {&signalled, "success differ accept asked differ/same/stale", "waiting", ACTION_CHECK},
        {&signalled, "success differ accept asked differ", "differ", ACTION_NONE},
        {&signalled, "success differ accept asked error", "differ", ACTION_NONE},
        {&signalled, "success differ accept asked error @5 differ/same", "accepted", ACTION_NONE},
        {&signalled, "success error accept asked error/same", "accepted", ACTION_NONE},
        {&signalled, "success error accept asked error", "error", ACTION_NONE},
        {&signalled, "success differ asked accept", "accepted", ACTION_CHECK},
        {&signalled, "success differ asked accept differ/same", "accepted", ACTION_NONE},
        {&signalled, "success match asked accept differ", "differ", ACTION_NONE},
        {&signalled, "success match asked error accept", "accepted", ACTION_NONE},
        {&signalled, "success match asked error accept @5 error", "error", ACTION_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const Story story = play(rows[i].rules, rows[i].events);
        const Gate gate = partition_gate(&story.state, story.rules, story.now);
        const char *shown = gate.accepted ? "accepted" : status_name(gate.status);
        const Action action = action_after(&story, (ActionOptions){.trigger = TRIGGER_TICK});
        if (!g_str_equal(shown, rows[i].gate) || action != rows[i].tick)
            fail_msg("after \"%s\", the gate shows %s and tick's action is %d", rows[i].events, shown, action);
    }
}

TEST(a_check_that_could_give_no_verdict_has_an_obstacle)
{
    static const struct {
        const PartitionRules *rules;
        const char *events;
        CheckObstacle obstacle;
    } rows[] = {
        {&timed, "@-25", OBSTACLE_NOT_BEGUN},
        {&timed, "@-1", OBSTACLE_NONE},
        {&signalled, "@-25 success", OBSTACLE_NONE},
        {&signalled, "invalid", OBSTACLE_INVALID_SIGNAL},
        {&signalled, "success match @50", OBSTACLE_TOO_OLD},
        {&signalled, "running @50", OBSTACLE_NONE},
        {&timed_revisits, "@50", OBSTACLE_TOO_OLD},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const Story story = play(rows[i].rules, rows[i].events);
        if (partition_check_obstacle(&story.state, story.rules, story.now) != rows[i].obstacle)
            fail_msg("after \"%s\"", rows[i].events);
    }
    Story counted = play(&signalled, "success match @50");
    counted.state.sync.rows = 3;
    assert_int_equal(partition_check_obstacle(&counted.state, &signalled, counted.now), OBSTACLE_NONE);
    play_word(&counted, "differ");
    assert_int_equal(partition_check_obstacle(&counted.state, &signalled, counted.now), OBSTACLE_TOO_OLD);
}

TEST(retries_back_off_to_six_hours_and_end)
{
    Story story = play(&signalled, "success");
    static const GTimeSpan minutes[] = {2, 4, 8, 16, 32, 64, 128, 256, 360};
    for (size_t attempt = 0; attempt < 35; attempt++) {
        play_word(&story, "error");
        assert_int_equal(story.state.due_at - story.now, minutes[MIN(attempt, 8)] * G_TIME_SPAN_MINUTE);
    }
    play_word(&story, "error");
    assert_int_equal(story.state.due_at, 0);

    /* A sync that could never be looked at is not given up. */
    story = play(&signalled, "success");
    for (int attempt = 0; attempt < 50; attempt++)
        play_word(&story, "noredis");
    assert_int_equal(story.state.due_at, story.now + 6 * G_TIME_SPAN_HOUR);

    /* Nor is a request. */
    story = play(&signalled, "success match asked");
    for (int attempt = 0; attempt < 50; attempt++)
        play_word(&story, "noredis");
    assert_int_equal(story.state.due_at, story.now + 6 * G_TIME_SPAN_HOUR);
}

TEST(a_pass_that_redis_may_still_hold_is_owed_a_correction)
{
    assert_false(play(&signalled, "success differ").state.unpublished);
    assert_true(play(&signalled, "success match differ").state.unpublished);
    assert_true(play(&signalled, "success error accept differ").state.unpublished);
    assert_false(play(&signalled, "success match differ published").state.unpublished);
}

TEST(which_coverage_supersedes_which)
{
    static const Coverage coverages[] = {
        {.level = LEVEL_L3, .sample = 1, .read_source = true},
        {.level = LEVEL_L2, .sample = 1, .read_source = true},
        {.level = LEVEL_L3, .sample = 0.5, .read_source = true},
        {.level = LEVEL_L1, .sample = 1},
        {.level = 0},
    };
    /* A line for each later coverage, and a column for each earlier one. */
    static const char *const supersedes[] = {"yyyyy", "-y-yy", "----y", "---yy", "-----"};
    for (size_t later = 0; later < G_N_ELEMENTS(coverages); later++)
        for (size_t earlier = 0; earlier < G_N_ELEMENTS(coverages); earlier++)
            assert_int_equal(coverage_supersedes(coverages[later], coverages[earlier]),
                             supersedes[later][earlier] == 'y');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_tick_and_run_do),
        cmocka_unit_test(what_happens_without_redis),
        cmocka_unit_test(what_the_gate_shows),
        cmocka_unit_test(after_any_four_events_tick_comes_to_rest),
        cmocka_unit_test(a_change_of_settings_or_waivers_is_owed_one_check_that_saw_it),
        cmocka_unit_test(a_requested_check_shuts_the_gate_until_one_that_began_later),
        cmocka_unit_test(a_check_that_could_give_no_verdict_has_an_obstacle),
        cmocka_unit_test(retries_back_off_to_six_hours_and_end),
        cmocka_unit_test(a_pass_that_redis_may_still_hold_is_owed_a_correction),
        cmocka_unit_test(which_coverage_supersedes_which),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
