-- What each rule found, and which rules an incident is about. docs/history.md and docs/alerts.md describe each column.

ALTER TABLE checks ADD COLUMN severity_before_rules TEXT; -- NULL unless a rule is broken

CREATE TABLE rule_results (
    check_id     BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    ordinal      INTEGER NOT NULL,
    name         TEXT NOT NULL,
    kind         TEXT NOT NULL,
    status       TEXT NOT NULL, -- passed, broken, waiting
    severity     TEXT NOT NULL,
    origin       TEXT, -- source, sync
    message      TEXT,
    failing_rows BIGINT,
    target_rows  BIGINT,
    PRIMARY KEY (check_id, ordinal)
);

CREATE TABLE rule_keys (
    check_id     BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    rule_ordinal INTEGER NOT NULL,
    ordinal      INTEGER NOT NULL,
    row_key      TEXT NOT NULL, -- a JSON object
    PRIMARY KEY (check_id, rule_ordinal, ordinal)
);

ALTER TABLE incidents ADD COLUMN quality_faults TEXT; -- a JSON array
ALTER TABLE incidents ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

CREATE VIEW current_rules AS
SELECT p.table_id, p.partition_id, p.day, r.name, r.kind, r.status, r.severity, r.origin, r.failing_rows, r.target_rows
FROM partitions p JOIN rule_results r ON r.check_id = p.check_id;

-- Replaced and not dropped, so that PostgreSQL keeps its grants and the views that users have built on it.
CREATE OR REPLACE VIEW alert_causes AS
SELECT c.table_id, c.partition_id, c.day, c.severity, c.owner,
       COALESCE(k.code, CASE WHEN c.kind IN ('failed_sync', 'missed_deadline') THEN c.kind
                             WHEN c.status = 'error' THEN 'error'
                             WHEN c.usual_rows IS NOT NULL THEN 'unusual_size'
                             WHEN (c.source_rows = 0 OR c.method = 'rules') AND c.target_rows = 0 THEN 'empty_partition'
                             ELSE 'unexplained' END) AS cause,
       c.id AS check_id
FROM checks c LEFT JOIN causes k ON k.check_id = c.id
WHERE c.severity IN ('warning', 'critical') AND c.kind <> 'schema'
  AND (k.code IS NOT NULL OR c.usual_rows IS NOT NULL OR c.severity_before_rules IN ('warning', 'critical')
       OR NOT EXISTS (SELECT 1 FROM rule_results r
                      WHERE r.check_id = c.id AND r.status = 'broken' AND r.severity IN ('warning', 'critical')))
UNION ALL
SELECT c.table_id, c.partition_id, c.day, c.severity, c.owner, 'broken_rule', c.id
FROM checks c
WHERE c.severity_before_rules IS NOT NULL
  AND EXISTS (SELECT 1 FROM rule_results r
              WHERE r.check_id = c.id AND r.status = 'broken' AND r.severity IN ('warning', 'critical'));
