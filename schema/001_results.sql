-- What was checked, and what was found. docs/history.md describes each column.

CREATE TABLE runs (
    id          TEXT PRIMARY KEY,
    command     TEXT NOT NULL,
    host        TEXT NOT NULL,
    version     TEXT NOT NULL,
    started_at  TIMESTAMPTZ NOT NULL,
    finished_at TIMESTAMPTZ,
    resume_key  TEXT
);
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX runs_to_resume ON runs (resume_key) WHERE resume_key IS NOT NULL;

CREATE TABLE checks (
    id                BIGSERIAL PRIMARY KEY,
    run_id            TEXT NOT NULL REFERENCES runs (id),
    table_id          TEXT NOT NULL,
    partition_id      TEXT NOT NULL,
    day               DATE NOT NULL,
    kind              TEXT NOT NULL DEFAULT 'check', -- check, revisit, schema, failed_sync, missed_deadline
    sync_id           TEXT,
    status            TEXT NOT NULL,
    severity          TEXT NOT NULL,
    error             TEXT,
    level             TEXT NOT NULL,
    configured_level  TEXT,
    level_reason      TEXT,
    owner             TEXT,
    method            TEXT,
    source_rows       BIGINT,
    target_rows       BIGINT,
    missing_rows      BIGINT,
    extra_rows        BIGINT,
    changed_rows      BIGINT,
    in_flight_rows    BIGINT,
    examined_rows     BIGINT,
    lower_bounds      INTEGER NOT NULL DEFAULT 0,
    sampled           DOUBLE PRECISION NOT NULL DEFAULT 1,
    resumed           INTEGER NOT NULL DEFAULT 0,
    usual_rows        BIGINT, -- set only if the partition is far off that size
    differs_since     TEXT,
    source_relation   TEXT,
    target_relation   TEXT,
    source_filter     TEXT,
    target_filter     TEXT,
    key_columns       TEXT, -- these four are JSON arrays of names
    covered_columns   TEXT,
    uncovered_columns TEXT,
    ignored_columns   TEXT,
    as_of             TIMESTAMPTZ,
    started_at        TIMESTAMPTZ NOT NULL,
    seconds           DOUBLE PRECISION NOT NULL DEFAULT 0,
    source_seconds    DOUBLE PRECISION NOT NULL DEFAULT 0,
    target_seconds    DOUBLE PRECISION NOT NULL DEFAULT 0
);
CREATE INDEX checks_by_run ON checks (run_id);
CREATE INDEX checks_by_table ON checks (table_id, partition_id);
CREATE INDEX checks_by_day ON checks (day);

CREATE TABLE metrics (
    check_id        BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    ordinal         INTEGER NOT NULL,
    name            TEXT NOT NULL,
    group_key       TEXT, -- a JSON object
    source_value    TEXT,
    target_value    TEXT,
    holds_row_value INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (check_id, ordinal)
);

-- One line for each differing column of a row, or one with no column.
CREATE TABLE differences (
    check_id     BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    ordinal      INTEGER NOT NULL,
    row_ordinal  INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    in_flight    INTEGER NOT NULL DEFAULT 0,
    shard        TEXT,
    row_key      TEXT, -- a JSON object
    column_name  TEXT,
    source_value TEXT,
    target_value TEXT,
    PRIMARY KEY (check_id, ordinal)
);

CREATE TABLE causes (
    check_id  BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    ordinal   INTEGER NOT NULL,
    code      TEXT NOT NULL,
    evidence  TEXT,
    next_step TEXT,
    PRIMARY KEY (check_id, ordinal)
);

CREATE TABLE schema_findings (
    check_id     BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    ordinal      INTEGER NOT NULL,
    aspect       TEXT NOT NULL,
    column_name  TEXT,
    source_value TEXT,
    target_value TEXT,
    message      TEXT,
    differs      INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (check_id, ordinal)
);

CREATE TABLE remarks (
    check_id BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    kind     TEXT NOT NULL, -- finding, note
    ordinal  INTEGER NOT NULL,
    message  TEXT NOT NULL,
    PRIMARY KEY (check_id, kind, ordinal)
);

CREATE TABLE breakdowns (
    check_id  BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    kind      TEXT NOT NULL, -- column: changed rows; shard: source rows
    ordinal   INTEGER NOT NULL,
    name      TEXT NOT NULL,
    row_count BIGINT NOT NULL,
    PRIMARY KEY (check_id, kind, ordinal)
);

-- Where each partition stands now: its latest check of any kind but schema, and what `tick` still owes it.
CREATE TABLE partitions (
    table_id      TEXT NOT NULL,
    partition_id  TEXT NOT NULL,
    day           DATE NOT NULL,
    check_id      BIGINT REFERENCES checks (id) ON DELETE CASCADE,
    shallow       INTEGER NOT NULL DEFAULT 0,
    attempts      INTEGER NOT NULL DEFAULT 0,
    due_at        TIMESTAMPTZ,
    revisit_as_of TIMESTAMPTZ,
    PRIMARY KEY (table_id, partition_id)
);
CREATE INDEX partitions_by_day ON partitions (day);
CREATE INDEX partitions_by_check ON partitions (check_id);
CREATE INDEX partitions_due ON partitions (due_at) WHERE due_at IS NOT NULL;

-- Each signal of success or failure.
CREATE TABLE syncs (
    table_id      TEXT NOT NULL,
    partition_id  TEXT NOT NULL,
    sync_id       TEXT NOT NULL,
    day           DATE NOT NULL,
    status        TEXT NOT NULL,
    row_count     BIGINT,
    as_of         TIMESTAMPTZ,
    signalled_at  TIMESTAMPTZ NOT NULL,
    delay_seconds BIGINT NOT NULL, -- after the partition's end
    late_seconds  BIGINT,          -- after the deadline: negative if before it, NULL with none
    PRIMARY KEY (table_id, partition_id, sync_id)
);
CREATE INDEX syncs_by_day ON syncs (day);

CREATE TABLE acceptances (
    id           BIGSERIAL PRIMARY KEY,
    table_id     TEXT NOT NULL,
    partition_id TEXT NOT NULL,
    day          DATE NOT NULL,
    sync_id      TEXT,
    check_id     BIGINT,
    accepted_at  TIMESTAMPTZ NOT NULL,
    accepted_by  TEXT NOT NULL,
    reason       TEXT NOT NULL
);
CREATE INDEX acceptances_by_table ON acceptances (table_id, partition_id);

-- One line for each table that was ever checked or scheduled.
CREATE TABLE watched_tables (
    table_id         TEXT PRIMARY KEY,
    check_count      BIGINT NOT NULL DEFAULT 0,
    newest_partition TEXT, -- that was checked
    next_partition   TEXT  -- whose `at` or `deadline` tick has yet to deal with
);
