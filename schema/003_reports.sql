-- What reviews and retention need, and views for the usual questions. docs/history.md describes them.

ALTER TABLE checks ADD COLUMN values_pruned INTEGER NOT NULL DEFAULT 0;
CREATE INDEX checks_by_age ON checks (values_pruned, started_at);
CREATE INDEX incidents_by_closing ON incidents (closed_at) WHERE closed_at IS NOT NULL;

CREATE TABLE chores (
    name    TEXT PRIMARY KEY,
    done_at TIMESTAMPTZ NOT NULL
);

CREATE VIEW partition_status AS
SELECT p.table_id, p.partition_id, p.day, c.status, c.severity, c.level, c.owner, c.source_rows, c.target_rows,
       CASE c.status
           WHEN 'match' THEN 0
           WHEN 'differ' THEN COALESCE(c.missing_rows + c.extra_rows + COALESCE(c.changed_rows, 0),
                                       ABS(c.source_rows - c.target_rows)) - COALESCE(c.in_flight_rows, 0)
       END AS differing_rows,
       c.differs_since, c.error, c.started_at AS checked_at, c.id AS check_id
FROM partitions p JOIN checks c ON c.id = p.check_id;

CREATE VIEW table_status AS
SELECT s.*
FROM watched_tables w JOIN partition_status s ON s.table_id = w.table_id AND s.partition_id = w.newest_partition;

CREATE VIEW daily_totals AS
SELECT day, COUNT(*) AS partitions,
       COUNT(CASE WHEN status = 'match' THEN 1 END) AS matching,
       COUNT(CASE WHEN status = 'differ' THEN 1 END) AS differing,
       COUNT(CASE WHEN status IN ('error', 'waiting') THEN 1 END) AS unchecked,
       SUM(source_rows) AS source_rows, SUM(target_rows) AS target_rows, SUM(differing_rows) AS differing_rows
FROM partition_status GROUP BY day;

CREATE VIEW current_metrics AS
SELECT p.table_id, p.partition_id, p.day, m.name, m.group_key, m.source_value, m.target_value
FROM partitions p JOIN metrics m ON m.check_id = p.check_id;

CREATE VIEW current_differences AS
SELECT p.table_id, p.partition_id, p.day, d.kind, d.in_flight, d.row_key, d.column_name, d.source_value, d.target_value
FROM partitions p JOIN differences d ON d.check_id = p.check_id;

CREATE VIEW alert_causes AS
SELECT c.table_id, c.partition_id, c.day, c.severity, c.owner,
       COALESCE(k.code, CASE WHEN c.kind IN ('failed_sync', 'missed_deadline') THEN c.kind
                             WHEN c.status = 'error' THEN 'error'
                             WHEN c.usual_rows IS NOT NULL THEN 'unusual_size'
                             WHEN c.source_rows = 0 AND c.target_rows = 0 THEN 'empty_partition'
                             ELSE 'unexplained' END) AS cause,
       c.id AS check_id
FROM checks c LEFT JOIN causes k ON k.check_id = c.id
WHERE c.severity IN ('warning', 'critical') AND c.kind <> 'schema';

CREATE VIEW sync_times AS
SELECT table_id, partition_id, day, MIN(signalled_at) AS signalled_at, MIN(delay_seconds) AS delay_seconds,
       MIN(late_seconds) AS late_seconds
FROM syncs WHERE status = 'success' GROUP BY table_id, partition_id, day;

CREATE VIEW open_incidents AS
SELECT subject, partition_id, problem, severity, owner, cause, opened_at, acknowledged_by
FROM incidents WHERE closed_at IS NULL;
