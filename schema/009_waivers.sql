-- Known differences, and checking a partition again when its settings or waivers change. docs/history.md describes
-- each column.

CREATE TABLE waivers (
    id           BIGSERIAL PRIMARY KEY,
    table_id     TEXT NOT NULL,
    kind         TEXT NOT NULL, -- column, key, rule
    name         TEXT NOT NULL, -- of the column or the rule; or the key's columns
    row_key      TEXT, -- a JSON object, with *** for a masked value
    key_digest   TEXT, -- by which a row is recognised
    reason       TEXT NOT NULL,
    created_by   TEXT NOT NULL,
    created_at   TIMESTAMPTZ NOT NULL,
    ends_at      TIMESTAMPTZ NOT NULL,
    withdrawn_by TEXT, -- who ended it early
    first_id     BIGINT, -- the table's first waiver of the same thing, if this is a later one
    renewed      INTEGER NOT NULL DEFAULT 0, -- there is a later one
    announced_at TIMESTAMPTZ -- that it is about to end
);
CREATE INDEX waivers_by_table ON waivers (table_id, ends_at);
CREATE INDEX waivers_by_end ON waivers (ends_at);

-- The waivers that excused something in a check.
CREATE TABLE check_waivers (
    check_id  BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    waiver_id BIGINT NOT NULL,
    lapsed    INTEGER NOT NULL DEFAULT 0, -- a waiver's end has made the partition due again
    PRIMARY KEY (check_id, waiver_id)
);
CREATE INDEX check_waivers_by_waiver ON check_waivers (waiver_id);

-- The settings and waivers under which tick has already had an incident checked again.
CREATE TABLE incident_rechecks (
    incident_id     TEXT NOT NULL REFERENCES incidents (id) ON DELETE CASCADE,
    settings_digest TEXT NOT NULL,
    PRIMARY KEY (incident_id, settings_digest)
);

ALTER TABLE checks ADD COLUMN waived_rows BIGINT;
ALTER TABLE checks ADD COLUMN waived_measures BIGINT; -- those of waived_rows that are not missing, extra or changed
-- Its rows in check_waivers, so that a gate needs no grant on that table.
ALTER TABLE checks ADD COLUMN waiver_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE checks ADD COLUMN settings_digest TEXT; -- of the table's settings and the waivers in force
ALTER TABLE differences ADD COLUMN waived INTEGER NOT NULL DEFAULT 0;
ALTER TABLE partitions ADD COLUMN recheck INTEGER NOT NULL DEFAULT 0;

CREATE OR REPLACE VIEW partition_status AS
SELECT p.table_id, p.partition_id, p.day, c.status, c.severity, c.level, c.owner, c.source_rows, c.target_rows,
       CASE c.status
           WHEN 'match' THEN 0
           WHEN 'differ' THEN COALESCE(c.missing_rows + c.extra_rows + COALESCE(c.changed_rows, 0),
                                       ABS(c.source_rows - c.target_rows)) - COALESCE(c.in_flight_rows, 0)
                              - COALESCE(c.waived_rows - c.waived_measures, 0)
       END AS differing_rows,
       c.differs_since, c.error, c.started_at AS checked_at, c.id AS check_id
FROM partitions p JOIN checks c ON c.id = p.check_id;

CREATE OR REPLACE VIEW current_differences AS
SELECT p.table_id, p.partition_id, p.day, d.kind, d.in_flight, d.row_key, d.column_name, d.source_value, d.target_value,
       d.waived
FROM partitions p JOIN differences d ON d.check_id = p.check_id;
