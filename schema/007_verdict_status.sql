-- Finds a table's last matching partition without reading all those that differ. docs/history.md describes the column.

ALTER TABLE partitions ADD COLUMN verdict_status TEXT; -- match, differ
UPDATE partitions SET verdict_status = (SELECT c.status FROM checks c WHERE c.id = partitions.verdict_id)
WHERE verdict_id IS NOT NULL;
CREATE INDEX partitions_by_status ON partitions (table_id, verdict_status, partition_id) WHERE verdict_id IS NOT NULL;
