-- Several hosts on one history, and alerts that a channel rejects. docs/alerts.md describes each column.

-- When each config last worked out what its channels should hear of an open incident. No row means "do so now".
CREATE TABLE incident_reviews (
    incident_id TEXT NOT NULL REFERENCES incidents (id) ON DELETE CASCADE,
    reviewer    TEXT NOT NULL, -- the host and the path of its config
    routing     TEXT NOT NULL, -- a checksum of its channels' names and filters
    reviewed_at TIMESTAMPTZ NOT NULL,
    review_at   TIMESTAMPTZ,
    PRIMARY KEY (incident_id, reviewer)
);

-- The hosts that still see an outage.
CREATE TABLE outage_hosts (
    incident_id TEXT NOT NULL REFERENCES incidents (id) ON DELETE CASCADE,
    host        TEXT NOT NULL,
    failed_at   TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (incident_id, host)
);

ALTER TABLE outbox ADD COLUMN rejections INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD COLUMN rejected_at TIMESTAMPTZ;
ALTER TABLE outbox ADD COLUMN dropped_by TEXT;
ALTER TABLE outbox ADD COLUMN drop_reason TEXT;
CREATE INDEX outbox_rejected ON outbox (channel, rejected_at) WHERE rejected_at IS NOT NULL;

ALTER TABLE failing_channels ADD COLUMN host TEXT;
ALTER TABLE failing_channels ADD COLUMN rejected INTEGER NOT NULL DEFAULT 0;
