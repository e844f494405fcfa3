-- Who did what, checks that were asked for, and the console's indexes. docs/history.md describes each column.

-- On PostgreSQL the upgrade also gives it the grants of `acceptances`: see service/history/migrations.c.
CREATE TABLE actions (
    id           BIGSERIAL PRIMARY KEY,
    kind         TEXT NOT NULL, -- ack, close, silence, end_silence, accept, waive, end_waiver, signal, check
    subject      TEXT NOT NULL, -- a table, a connection, a channel, or a glob
    subject_key  TEXT NOT NULL, -- the subject in lower case, or * for a glob
    partition_id TEXT NOT NULL, -- empty for all
    detail       TEXT,
    reason       TEXT,
    acted_by     TEXT NOT NULL,
    acted_at     TIMESTAMPTZ NOT NULL,
    ends_at      TIMESTAMPTZ,
    via          TEXT -- command, page, api
);
CREATE INDEX actions_by_partition ON actions (subject_key, partition_id, acted_at);
CREATE INDEX actions_by_subject ON actions (subject_key, acted_at) WHERE kind <> 'signal';

ALTER TABLE partitions ADD COLUMN requested_at TIMESTAMPTZ;
ALTER TABLE partitions ADD COLUMN suspended_acceptance_id BIGINT;

ALTER TABLE checks ADD COLUMN statements TEXT; -- a JSON object

CREATE INDEX discarded_checks_by_table ON discarded_checks (table_id, partition_id);
CREATE INDEX incident_tables_by_table ON incident_tables (table_id, partition_id);
CREATE INDEX incidents_by_subject ON incidents (subject, partition_id);

-- What a version 10 history knows of earlier actions. Accepting or closing acknowledges too, which is left out.
INSERT INTO actions (kind, subject, subject_key, partition_id, detail, reason, acted_by, acted_at, ends_at)
SELECT kind, subject, CASE WHEN subject LIKE '%*%' OR subject LIKE '%?%' THEN '*' ELSE lower(subject) END,
       partition_id, detail, reason, acted_by, acted_at, ends_at
FROM (
    SELECT 'silence' AS kind, pattern AS subject, partition_id, CAST(NULL AS TEXT) AS detail, reason,
           created_by AS acted_by, created_at AS acted_at, ends_at
    FROM silences
    UNION ALL
    SELECT 'accept', table_id, partition_id, accepted, reason, accepted_by, accepted_at, NULL FROM acceptances
    UNION ALL
    SELECT 'waive', table_id, '', kind || ' ' || name, reason, created_by, created_at, ends_at FROM waivers
    UNION ALL
    SELECT 'end_waiver', table_id, '', kind || ' ' || name, NULL, withdrawn_by, ends_at, NULL FROM waivers
    WHERE withdrawn_by IS NOT NULL
    UNION ALL
    SELECT 'close', subject, partition_id, NULL, NULL, closed_by, closed_at, NULL FROM incidents
    WHERE closed_at IS NOT NULL AND closed_by = acknowledged_by
    UNION ALL
    SELECT 'ack', subject, partition_id, NULL, NULL, acknowledged_by, acknowledged_at, NULL FROM incidents i
    WHERE acknowledged_at IS NOT NULL AND acknowledged_by <> COALESCE(closed_by, '')
      AND NOT EXISTS (SELECT 1 FROM acceptances a WHERE a.table_id = i.subject AND a.partition_id = i.partition_id
                      AND a.accepted_by = i.acknowledged_by AND a.accepted_at >= i.acknowledged_at)
) earlier
ORDER BY acted_at;
