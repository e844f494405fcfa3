-- What went wrong, and who was told. docs/alerts.md describes each column.

CREATE TABLE incidents (
    id              TEXT PRIMARY KEY,
    kind            TEXT NOT NULL, -- table, connection, channel
    subject         TEXT NOT NULL,
    partition_id    TEXT NOT NULL, -- empty unless it is a table's
    problem         TEXT NOT NULL, -- data, error, sync_failed, sync_late, unreachable, channel
    severity        TEXT NOT NULL,
    worst_severity  TEXT NOT NULL,
    owner           TEXT,
    cause           TEXT,
    detail          TEXT,
    level           TEXT, -- that a check needs to close it
    evidence        TEXT, -- signal, source: what the target was found to differ from
    opened_at       TIMESTAMPTZ NOT NULL,
    updated_at      TIMESTAMPTZ NOT NULL,
    acknowledged_at TIMESTAMPTZ,
    acknowledged_by TEXT,
    review_at       TIMESTAMPTZ,
    closed_at       TIMESTAMPTZ,
    closed_by       TEXT
);
CREATE UNIQUE INDEX incidents_open ON incidents (kind, subject, partition_id) WHERE closed_at IS NULL;
CREATE INDEX incidents_to_review ON incidents (review_at) WHERE review_at IS NOT NULL;
CREATE INDEX incidents_by_time ON incidents (opened_at);

CREATE TABLE incident_tables (
    incident_id  TEXT NOT NULL REFERENCES incidents (id),
    table_id     TEXT NOT NULL,
    partition_id TEXT NOT NULL,
    result       TEXT NOT NULL, -- JSON
    PRIMARY KEY (incident_id, table_id, partition_id)
);

CREATE TABLE outbox (
    id          BIGSERIAL PRIMARY KEY,
    channel     TEXT NOT NULL,
    incident_id TEXT,
    event       TEXT NOT NULL, -- opened, worsened, reminder, resolved, text
    problem     TEXT,
    severity    TEXT NOT NULL,
    subject     TEXT NOT NULL,
    alert       TEXT NOT NULL, -- JSON
    created_at  TIMESTAMPTZ NOT NULL,
    message_id  TEXT, -- set before the first attempt; the alerts of a digest share one
    attempts    INTEGER NOT NULL DEFAULT 0,
    error       TEXT,
    outcome     TEXT, -- sent, rejected
    finished_at TIMESTAMPTZ
);
CREATE INDEX outbox_waiting ON outbox (channel, id) WHERE finished_at IS NULL;
CREATE INDEX outbox_finished ON outbox (channel, finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX outbox_by_incident ON outbox (incident_id);

CREATE TABLE failing_channels (
    channel       TEXT PRIMARY KEY,
    failures      INTEGER NOT NULL,
    failing_since TIMESTAMPTZ NOT NULL,
    error         TEXT NOT NULL,
    retry_at      TIMESTAMPTZ NOT NULL,
    held_until    TIMESTAMPTZ -- as the service asked
);

CREATE TABLE silences (
    id           BIGSERIAL PRIMARY KEY,
    pattern      TEXT NOT NULL,
    partition_id TEXT NOT NULL, -- empty for all
    reason       TEXT,
    created_by   TEXT NOT NULL,
    created_at   TIMESTAMPTZ NOT NULL,
    ends_at      TIMESTAMPTZ NOT NULL
);
CREATE INDEX silences_by_end ON silences (ends_at);
