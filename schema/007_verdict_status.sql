-- Finds a table's last matching partition without reading all those that differ. docs/history.md describes the column.

ALTER TABLE partitions ADD COLUMN verdict_status TEXT; -- match, differ
UPDATE partitions SET verdict_status = (SELECT c.status FROM checks c WHERE c.id = partitions.verdict_id)
WHERE verdict_id IS NOT NULL;

-- A query that named table_id itself could be planned on the primary key, and read every partition of the table.
CREATE INDEX partitions_by_status ON partitions ((verdict_status || ' ' || table_id), partition_id)
WHERE verdict_id IS NOT NULL;
