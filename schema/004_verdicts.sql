-- A partition's last verdict apart from its last attempt, its latest sync, and what an acceptance accepted.
-- docs/history.md describes each column.

ALTER TABLE partitions ADD COLUMN verdict_id BIGINT REFERENCES checks (id) ON DELETE SET NULL;
ALTER TABLE partitions ADD COLUMN verdict_level TEXT;
ALTER TABLE partitions ADD COLUMN verdict_read_source INTEGER;
ALTER TABLE partitions ADD COLUMN acceptance_id BIGINT;
ALTER TABLE partitions ADD COLUMN sync_id TEXT;
ALTER TABLE partitions ADD COLUMN sync_status TEXT;
ALTER TABLE partitions ADD COLUMN sync_rows BIGINT;
ALTER TABLE partitions ADD COLUMN sync_as_of TIMESTAMPTZ;
ALTER TABLE partitions ADD COLUMN sync_seen_at TIMESTAMPTZ;
ALTER TABLE partitions ADD COLUMN sync_quiet INTEGER NOT NULL DEFAULT 0;
ALTER TABLE partitions ADD COLUMN unpublished INTEGER NOT NULL DEFAULT 0;

ALTER TABLE acceptances ADD COLUMN accepted TEXT NOT NULL DEFAULT 'unchecked'; -- verdict, error, unchecked

-- Checks that finished but say nothing of the partition. They are kept apart, so that no view counts them.
CREATE TABLE discarded_checks (
    id             BIGSERIAL PRIMARY KEY,
    run_id         TEXT NOT NULL,
    table_id       TEXT NOT NULL,
    partition_id   TEXT NOT NULL,
    day            DATE NOT NULL,
    sync_id        TEXT,
    reason         TEXT NOT NULL,
    status         TEXT NOT NULL,
    severity       TEXT NOT NULL,
    level          TEXT NOT NULL,
    source_rows    BIGINT,
    target_rows    BIGINT,
    finding        TEXT, -- the error, or the worst finding
    started_at     TIMESTAMPTZ NOT NULL
);
CREATE INDEX discarded_checks_by_day ON discarded_checks (day);

-- The rest fills the new columns of a version 3 history.

-- An acceptance needs its partition's line.
INSERT INTO partitions (table_id, partition_id, day)
SELECT DISTINCT a.table_id, a.partition_id, a.day FROM acceptances a
WHERE NOT EXISTS (SELECT 1 FROM partitions p WHERE p.table_id = a.table_id AND p.partition_id = a.partition_id);

UPDATE partitions SET verdict_id = check_id
WHERE EXISTS (SELECT 1 FROM checks c WHERE c.id = partitions.check_id AND c.status IN ('match', 'differ'));

-- Differences that an error had hidden come back. A hidden pass does not: it is not known whether it was shallow.
UPDATE partitions SET verdict_id = (
    SELECT CASE WHEN c.status = 'differ' AND c.severity IN ('warning', 'critical') THEN c.id END FROM checks c
    WHERE c.table_id = partitions.table_id AND c.partition_id = partitions.partition_id AND c.id < partitions.check_id
      AND c.kind IN ('check', 'revisit') AND c.status IN ('match', 'differ')
      AND NOT EXISTS (SELECT 1 FROM remarks r WHERE r.check_id = c.id AND r.message LIKE 'this check saw less than %')
    ORDER BY c.id DESC LIMIT 1)
WHERE verdict_id IS NULL;

-- The latest sync is that of the last check that knew of one, unless a verdict was made without a signal since.
UPDATE partitions SET sync_id = (
    SELECT c.sync_id FROM checks c
    WHERE c.table_id = partitions.table_id AND c.partition_id = partitions.partition_id AND c.id <= partitions.check_id
      AND (c.sync_id IS NOT NULL OR c.status IN ('match', 'differ')) AND c.kind <> 'schema'
    ORDER BY c.id DESC LIMIT 1);

UPDATE partitions SET acceptance_id = (
    SELECT MAX(a.id) FROM acceptances a WHERE a.table_id = partitions.table_id AND a.partition_id = partitions.partition_id)
WHERE (table_id, partition_id) IN (SELECT table_id, partition_id FROM acceptances);

-- A person may have accepted a sync that no check has seen yet.
UPDATE partitions SET sync_id = (SELECT a.sync_id FROM acceptances a WHERE a.id = partitions.acceptance_id)
WHERE EXISTS (SELECT 1 FROM acceptances a WHERE a.id = partitions.acceptance_id AND a.sync_id IS NOT NULL
              AND COALESCE(a.check_id, 0) = COALESCE(partitions.check_id, 0));

UPDATE partitions SET (sync_status, sync_rows, sync_as_of, sync_seen_at) = (
    SELECT s.status, s.row_count, s.as_of, s.signalled_at FROM syncs s
    WHERE s.table_id = partitions.table_id AND s.partition_id = partitions.partition_id AND s.sync_id = partitions.sync_id)
WHERE sync_id IS NOT NULL;

UPDATE acceptances SET accepted = COALESCE((
    SELECT CASE c.status WHEN 'error' THEN 'error' WHEN 'waiting' THEN 'unchecked' ELSE 'verdict' END FROM checks c
    WHERE c.id = acceptances.check_id AND COALESCE(c.sync_id, '') = COALESCE(acceptances.sync_id, '')), 'unchecked');

-- An acceptance has ended if another sync came, or if the verdict on its sync is worse than what was accepted.
UPDATE partitions SET acceptance_id = NULL
WHERE acceptance_id IS NOT NULL AND EXISTS (
    SELECT 1 FROM acceptances a
    LEFT JOIN checks was ON was.id = a.check_id AND a.accepted = 'verdict'
    LEFT JOIN checks v ON v.id = partitions.verdict_id AND COALESCE(v.sync_id, '') = COALESCE(a.sync_id, '')
    WHERE a.id = partitions.acceptance_id AND (
        COALESCE(a.sync_id, '') <> COALESCE(partitions.sync_id, '')
        OR v.severity IN ('warning', 'critical') AND (
            was.id IS NULL OR was.severity NOT IN ('critical', v.severity)
            OR COALESCE(v.missing_rows + v.extra_rows + COALESCE(v.changed_rows, 0), ABS(v.source_rows - v.target_rows))
                 - COALESCE(v.in_flight_rows, 0)
             > COALESCE(was.missing_rows + was.extra_rows + COALESCE(was.changed_rows, 0),
                        ABS(was.source_rows - was.target_rows)) - COALESCE(was.in_flight_rows, 0))));

CREATE INDEX partitions_by_verdict ON partitions (verdict_id);
CREATE INDEX partitions_unpublished ON partitions (table_id) WHERE unpublished = 1;
