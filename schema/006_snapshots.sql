-- What it takes to check a snapshot that the source no longer shows. docs/history.md describes each column.

-- The check that a superseded snapshot is compared with.
ALTER TABLE partitions ADD COLUMN record_id BIGINT REFERENCES checks (id) ON DELETE SET NULL;
CREATE INDEX partitions_by_record ON partitions (record_id);

-- One line for each way in which digests were computed. A check names its own in the metric digest_layout.
CREATE TABLE digest_layouts (
    id     TEXT PRIMARY KEY,
    layout TEXT NOT NULL -- a JSON object
);
