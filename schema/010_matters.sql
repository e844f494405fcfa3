-- Incidents that are told as one matter: a fault that recurs, or syncs that are late together. docs/alerts.md describes
-- each column.

ALTER TABLE incidents ADD COLUMN matter TEXT;
ALTER TABLE incidents ADD COLUMN recurs_since TEXT;
CREATE INDEX incidents_by_matter ON incidents
    ((CASE WHEN closed_at IS NULL AND acknowledged_at IS NULL THEN matter || ' ' || subject END), partition_id)
    WHERE matter IS NOT NULL;

ALTER TABLE outbox ADD COLUMN matter TEXT;
CREATE INDEX outbox_by_matter ON outbox (matter, event) WHERE matter IS NOT NULL;
