PRAGMA journal_mode = WAL;
BEGIN TRANSACTION;
CREATE TABLE acceptances (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id     TEXT NOT NULL,
    partition_id TEXT NOT NULL,
    day          DATE NOT NULL,
    sync_id      TEXT,
    check_id     BIGINT,
    accepted_at  TIMESTAMPTZ NOT NULL,
    accepted_by  TEXT NOT NULL,
    reason       TEXT NOT NULL
);
INSERT INTO "acceptances" VALUES(1,'accepted','2026-12-24','2026-12-24','ac05705f-94a8-4f6a-93cd-ae2fa5c4a85d',8,'2026-12-25T01:10:00.002871Z','bo','a test order');
INSERT INTO "acceptances" VALUES(2,'accepted_unsignalled','2026-12-24','2026-12-24',NULL,19,'2026-12-25T01:10:00.002429Z','ann','a known gap');
INSERT INTO "acceptances" VALUES(3,'accepted_error','2026-12-24','2026-12-24','fbe82585-ac1c-4ba8-a6ca-801e457b4660',15,'2026-12-25T01:10:00.003022Z','ann','compared with an export');
INSERT INTO "acceptances" VALUES(4,'differed_then_accepted_error','2026-12-24','2026-12-24','d3003c85-c4bb-4863-b953-cffb83a8f6ff',21,'2026-12-25T01:10:00.002992Z','ann','the table is being moved');
CREATE TABLE breakdowns (
    check_id  BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    kind      TEXT NOT NULL, -- column: changed rows; shard: source rows
    ordinal   INTEGER NOT NULL,
    name      TEXT NOT NULL,
    row_count BIGINT NOT NULL,
    PRIMARY KEY (check_id, kind, ordinal)
);
INSERT INTO "breakdowns" VALUES(3,'column',0,'amount',1);
INSERT INTO "breakdowns" VALUES(9,'column',0,'amount',1);
INSERT INTO "breakdowns" VALUES(9,'column',1,'updated_at',1);
INSERT INTO "breakdowns" VALUES(10,'column',0,'amount',1);
INSERT INTO "breakdowns" VALUES(17,'shard',0,'shop.acknowledged_0',2);
INSERT INTO "breakdowns" VALUES(17,'shard',1,'shop.acknowledged_1',1);
CREATE TABLE causes (
    check_id  BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    ordinal   INTEGER NOT NULL,
    code      TEXT NOT NULL,
    evidence  TEXT,
    next_step TEXT,
    PRIMARY KEY (check_id, ordinal)
);
INSERT INTO "causes" VALUES(9,0,'schema_drift','the source has columns that have not reached the target: note','add them to the target and to the sync, and reload; or list them in ignore_columns');
INSERT INTO "causes" VALUES(9,1,'missed_updates','in the one changed row, updated_at is later at the source','make the sync select rows by updated_at, not by when they were created, and reload; if the updates came after the sync, give its signal an as_of');
CREATE TABLE checks (
    id                INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id            TEXT NOT NULL REFERENCES runs (id),
    table_id          TEXT NOT NULL,
    partition_id      TEXT NOT NULL,
    day               DATE NOT NULL,
    kind              TEXT NOT NULL DEFAULT 'check', -- check, revisit, schema, failed_sync, missed_deadline
    sync_id           TEXT,
    status            TEXT NOT NULL,
    severity          TEXT NOT NULL,
    error             TEXT,
    level             TEXT NOT NULL,
    configured_level  TEXT,
    level_reason      TEXT,
    owner             TEXT,
    method            TEXT,
    source_rows       BIGINT,
    target_rows       BIGINT,
    missing_rows      BIGINT,
    extra_rows        BIGINT,
    changed_rows      BIGINT,
    in_flight_rows    BIGINT,
    examined_rows     BIGINT,
    lower_bounds      INTEGER NOT NULL DEFAULT 0,
    sampled           DOUBLE PRECISION NOT NULL DEFAULT 1,
    resumed           INTEGER NOT NULL DEFAULT 0,
    usual_rows        BIGINT, -- set only if the partition is far off that size
    differs_since     TEXT,
    source_relation   TEXT,
    target_relation   TEXT,
    source_filter     TEXT,
    target_filter     TEXT,
    key_columns       TEXT, -- these four are JSON arrays of names
    covered_columns   TEXT,
    uncovered_columns TEXT,
    ignored_columns   TEXT,
    as_of             TIMESTAMPTZ,
    started_at        TIMESTAMPTZ NOT NULL,
    seconds           DOUBLE PRECISION NOT NULL DEFAULT 0,
    source_seconds    DOUBLE PRECISION NOT NULL DEFAULT 0,
    target_seconds    DOUBLE PRECISION NOT NULL DEFAULT 0
, values_pruned INTEGER NOT NULL DEFAULT 0);
INSERT INTO "checks" VALUES(1,'20261224-010000-bd8486','revisited','2026-12-23','2026-12-23','check','eab1e134-c713-4459-ae1e-93dcec5135b6','match','none',NULL,'L3','L3',NULL,'sales','stream',3,3,0,0,0,0,0,0,1.0,0,NULL,NULL,'shop: revisited','dw: revisited','`dt` = ''2026-12-23''','`dt` = ''2026-12-23''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-24T01:00:00.011519Z','2026-12-24T01:00:00.011782Z',0.006045,0.000175,0.000514,0);
INSERT INTO "checks" VALUES(2,'20261224-010000-bd8486','late','2026-12-23','2026-12-23','check','74ce155f-d608-406b-9d2e-fedf91412a88','match','none',NULL,'L3','L3',NULL,'sales','stream',3,3,0,0,0,0,0,0,1.0,0,NULL,NULL,'shop: late','dw: late','`dt` = ''2026-12-23''','`dt` = ''2026-12-23''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-24T01:00:00.012144Z','2026-12-24T01:00:00.012303Z',0.005919,0.000145,0.000487,0);
INSERT INTO "checks" VALUES(3,'20261224-010000-bd8486','fixed','2026-12-23','2026-12-23','check','a7202ca5-bbe5-4ea6-8440-6810987519d8','differ','critical',NULL,'L3','L3',NULL,'sales','stream',3,3,0,0,1,0,1,0,1.0,0,NULL,'2026-12-23','shop: fixed','dw: fixed','`dt` = ''2026-12-23''','`dt` = ''2026-12-23''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-24T01:00:00.011829Z','2026-12-24T01:00:00.012011Z',0.008176,0.000352,0.00056,0);
INSERT INTO "checks" VALUES(4,'20261224-010000-bd8486','matched','2026-12-23','2026-12-23','check','fd40897b-e051-41c0-a96e-b2a071b9f7d1','match','none',NULL,'L3','L3','the ledger','sales','stream',3,3,0,0,0,0,0,0,1.0,0,NULL,NULL,'shop: matched','dw: matched','`dt` = ''2026-12-23''','`dt` = ''2026-12-23''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-24T00:30:00.000000Z','2026-12-24T01:00:00.012544Z',0.007225,0.000297,0.000209,0);
INSERT INTO "checks" VALUES(5,'20261224-010000-bd8486','accepted_unsignalled','2026-12-23','2026-12-23','check',NULL,'match','none',NULL,'L3','L3',NULL,'sales','stream',3,3,0,0,0,0,0,0,1.0,0,NULL,NULL,'shop: accepted_unsignalled','dw: accepted_unsignalled','`dt` = ''2026-12-23''','`dt` = ''2026-12-23''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]',NULL,'2026-12-24T01:00:00.023140Z',0.001412,8.9e-05,7.2e-05,0);
INSERT INTO "checks" VALUES(6,'20261224-020000-06e21e','fixed','2026-12-23','2026-12-23','check','7bc81eec-3eed-4008-a6d5-fe7d55bea3fb','match','none',NULL,'L3','L3',NULL,'sales','stream',3,3,0,0,0,0,0,0,1.0,0,NULL,NULL,'shop: fixed','dw: fixed','`dt` = ''2026-12-23''','`dt` = ''2026-12-23''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-24T02:00:00.003986Z','2026-12-24T02:00:00.004244Z',0.002238,0.000159,0.000234,0);
INSERT INTO "checks" VALUES(7,'20261225-010000-557986','retried','2026-12-24','2026-12-24','check','40486181-6641-4d69-b90f-4965d5eda0ee','error','critical','''shop'' has no table ''retried''','L3','L3',NULL,'sales',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1.0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[]','[]','[]','[]','2026-12-25T01:00:00.005349Z','2026-12-25T01:00:00.005504Z',0.004603,0.0,0.0,0);
INSERT INTO "checks" VALUES(8,'20261225-010000-557986','accepted','2026-12-24','2026-12-24','check','ac05705f-94a8-4f6a-93cd-ae2fa5c4a85d','differ','critical',NULL,'L3','L3',NULL,'sales','stream',3,2,1,0,0,0,0,0,1.0,0,NULL,'2026-12-24','shop: accepted','dw: accepted','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-25T01:00:00.005017Z','2026-12-25T01:00:00.005342Z',0.00862,0.000325,9.2e-05,0);
INSERT INTO "checks" VALUES(9,'20261225-010000-557986','differs','2026-12-24','2026-12-24','check','58edc397-d6d6-4a9e-bde5-472e571e4ac9','differ','critical',NULL,'L3','L3',NULL,'sales','stream',4,3,2,1,1,1,1,0,1.0,0,NULL,'2026-12-24','shop: differs','dw: differs','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','["id"]','["id","dt","shop","amount","updated_at"]','["note"]','[]','2026-12-25T00:30:00.000000Z','2026-12-25T01:00:00.005824Z',0.010197,0.000572,0.000968,0);
INSERT INTO "checks" VALUES(10,'20261225-010000-557986','fixed','2026-12-24','2026-12-24','check','aa448c37-e125-4e62-af8d-ab7625938404','differ','critical',NULL,'L3','L3',NULL,'sales','stream',3,3,0,0,1,0,1,0,1.0,0,NULL,'2026-12-24','shop: fixed','dw: fixed','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-25T01:00:00.005958Z','2026-12-25T01:00:00.006101Z',0.008456,0.00025,0.00021,0);
INSERT INTO "checks" VALUES(11,'20261225-010000-557986','failed','2026-12-24','2026-12-24','failed_sync','60411ee0-0d4b-4cc4-91c0-84ee5a5546ca','waiting','critical',NULL,'L3','L3',NULL,'sales',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1.0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[]','[]','[]','[]',NULL,'2026-12-25T01:00:00.021385Z',0.0,0.0,0.0,0);
INSERT INTO "checks" VALUES(12,'20261225-010000-557986','silenced','2026-12-24','2026-12-24','check','25a88881-e755-4768-835d-a32b52002f51','differ','critical',NULL,'L3','L3',NULL,'sales','stream',3,2,1,0,0,0,0,0,1.0,0,NULL,'2026-12-24','shop: silenced','dw: silenced','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-25T01:00:00.021092Z','2026-12-25T01:00:00.021296Z',0.002217,0.000192,6.8e-05,0);
INSERT INTO "checks" VALUES(13,'20261225-010000-557986','matched','2026-12-24','2026-12-24','check','4ef1fdc9-86e0-405a-9eee-640ae034ded6','match','none',NULL,'L3','L3','the ledger','sales','stream',3,3,0,0,0,0,0,0,1.0,0,NULL,NULL,'shop: matched','dw: matched','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-25T01:00:00.000574Z','2026-12-25T01:00:00.020844Z',0.002722,0.00016,0.000188,0);
INSERT INTO "checks" VALUES(14,'20261225-010000-557986','differed_then_error','2026-12-24','2026-12-24','check','027d56fb-12fe-4a11-9f47-681c12a7c632','differ','critical',NULL,'L3','L3',NULL,'sales','stream',3,2,1,0,0,0,0,0,1.0,0,NULL,'2026-12-24','shop: differed_then_error','dw: differed_then_error','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-25T01:00:00.026990Z','2026-12-25T01:00:00.027126Z',0.002463,0.000264,0.000146,0);
INSERT INTO "checks" VALUES(15,'20261225-010000-557986','accepted_error','2026-12-24','2026-12-24','check','fbe82585-ac1c-4ba8-a6ca-801e457b4660','error','critical','''shop'' has no table ''accepted_error''; did you mean ''accepted_error_away''?','L3','L3',NULL,'sales',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1.0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[]','[]','[]','[]','2026-12-25T01:00:00.021636Z','2026-12-25T01:00:00.026730Z',0.000804,0.0,0.0,0);
INSERT INTO "checks" VALUES(16,'20261225-010000-557986','differed_then_accepted_error','2026-12-24','2026-12-24','check','d3003c85-c4bb-4863-b953-cffb83a8f6ff','differ','critical',NULL,'L3','L3',NULL,'sales','stream',3,2,1,0,0,0,0,0,1.0,0,NULL,'2026-12-24','shop: differed_then_accepted_error','dw: differed_then_accepted_error','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-25T01:00:00.028028Z','2026-12-25T01:00:00.028175Z',0.003402,0.000274,0.000158,0);
INSERT INTO "checks" VALUES(17,'20261225-010000-557986','acknowledged','2026-12-24','2026-12-24','check','0a8b3f32-ec40-449b-8648-67eecdbaf13f','differ','critical',NULL,'L3','L3',NULL,'sales','stream',3,2,1,0,0,0,0,0,1.0,0,NULL,'2026-12-24','shop: acknowledged_0 and 1 more shards','dw: acknowledged','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-25T01:00:00.029076Z','2026-12-25T01:00:00.029247Z',0.003597,0.001312,0.000194,0);
INSERT INTO "checks" VALUES(18,'20261225-010000-557986','unreachable','2026-12-24','2026-12-24','check','6254a874-2f44-446a-a04e-937f3195de3b','error','critical','connection ''cold'': absent.db: unable to open database file; check the path and its permissions','L3','L3',NULL,'sales',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1.0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[]','[]','[]','[]','2026-12-25T01:00:00.036796Z','2026-12-25T01:00:00.038307Z',0.001023,0.0,0.0,0);
INSERT INTO "checks" VALUES(19,'20261225-010000-557986','accepted_unsignalled','2026-12-24','2026-12-24','check',NULL,'differ','critical',NULL,'L3','L3',NULL,'sales','stream',3,2,1,0,0,0,0,0,1.0,0,NULL,'2026-12-24','shop: accepted_unsignalled','dw: accepted_unsignalled','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]',NULL,'2026-12-25T01:00:00.038188Z',0.002226,0.000371,0.000115,0);
INSERT INTO "checks" VALUES(20,'20261225-011000-4a94be','differed_then_error','2026-12-24','2026-12-24','check','027d56fb-12fe-4a11-9f47-681c12a7c632','error','critical','''shop'' has no table ''differed_then_error''; did you mean ''differed_then_error_away''?','L3','L3',NULL,'sales',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1.0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[]','[]','[]','[]','2026-12-25T01:00:00.026990Z','2026-12-25T01:10:00.003397Z',0.003093,0.0,0.0,0);
INSERT INTO "checks" VALUES(21,'20261225-011000-4a94be','differed_then_accepted_error','2026-12-24','2026-12-24','check','d3003c85-c4bb-4863-b953-cffb83a8f6ff','error','critical','''shop'' has no table ''differed_then_accepted_error''; did you mean ''differed_then_accepted_error_away''?','L3','L3',NULL,'sales',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1.0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[]','[]','[]','[]','2026-12-25T01:00:00.028028Z','2026-12-25T01:10:00.003531Z',0.003399,0.0,0.0,0);
INSERT INTO "checks" VALUES(22,'20261225-011000-9d2d5d','late','2026-12-24','2026-12-24','missed_deadline',NULL,'waiting','critical',NULL,'L3','L3',NULL,'sales',NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,0,1.0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[]','[]','[]','[]',NULL,'2026-12-25T01:10:00.005349Z',0.0,0.0,0.0,0);
INSERT INTO "checks" VALUES(23,'20261225-012000-303c1e','fixed','2026-12-24','2026-12-24','check','684514c6-56ea-422f-8fb0-37851dfbb902','match','none',NULL,'L3','L3',NULL,'sales','stream',3,3,0,0,0,0,0,0,1.0,0,NULL,NULL,'shop: fixed','dw: fixed','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-25T01:20:00.004033Z','2026-12-25T01:20:00.004231Z',0.004816,0.00016,0.000123,0);
INSERT INTO "checks" VALUES(24,'20261225-012000-303c1e','queued','2026-12-24','2026-12-24','check','70372339-8d92-4068-ab35-8c5bb52a7b71','differ','critical',NULL,'L3','L3',NULL,'sales','stream',3,2,1,0,0,0,0,0,1.0,0,NULL,'2026-12-24','shop: queued','dw: queued','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-25T01:20:00.003667Z','2026-12-25T01:20:00.004045Z',0.005054,0.000585,0.00021,0);
INSERT INTO "checks" VALUES(25,'20261225-014000-52e60b','revisited','2026-12-24','2026-12-24','check','9dfeaa5f-bf22-4c5b-a982-6fccbc515063','match','none',NULL,'L3','L3',NULL,'sales','stream',3,3,0,0,0,0,0,0,1.0,0,NULL,NULL,'shop: revisited','dw: revisited','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','["id"]','["id","dt","shop","amount","updated_at"]','[]','[]','2026-12-25T01:40:00.002838Z','2026-12-25T01:40:00.003713Z',0.002975,0.000251,0.000244,0);
INSERT INTO "checks" VALUES(26,'20261225-014000-de1688','shallow','2026-12-24','2026-12-24','check','0f83a155-ca93-459a-a5ed-d3750fbf5da1','match','none',NULL,'L1','L3',NULL,'sales','count',3,3,NULL,NULL,NULL,NULL,0,0,1.0,0,NULL,NULL,'shop: shallow','dw: shallow','`dt` = ''2026-12-24''','`dt` = ''2026-12-24''','[]','[]','["id","dt","shop","amount","updated_at"]','[]','2026-12-25T01:40:00.000780Z','2026-12-25T01:40:00.002379Z',0.001723,5.4e-05,3.1e-05,0);
CREATE TABLE chores (
    name    TEXT PRIMARY KEY,
    done_at TIMESTAMPTZ NOT NULL
);
INSERT INTO "chores" VALUES('retention','2026-12-25T01:00:00.071127Z');
CREATE TABLE differences (
    check_id     BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    ordinal      INTEGER NOT NULL,
    row_ordinal  INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    in_flight    INTEGER NOT NULL DEFAULT 0,
    shard        TEXT,
    row_key      TEXT, -- a JSON object
    column_name  TEXT,
    source_value TEXT,
    target_value TEXT,
    PRIMARY KEY (check_id, ordinal)
);
INSERT INTO "differences" VALUES(3,0,0,'changed',0,NULL,'{"id":"1"}','amount','10','0');
INSERT INTO "differences" VALUES(8,0,0,'missing',0,NULL,'{"id":"4"}',NULL,NULL,NULL);
INSERT INTO "differences" VALUES(9,0,0,'missing',0,NULL,'{"id":"4"}',NULL,NULL,NULL);
INSERT INTO "differences" VALUES(9,1,1,'changed',0,NULL,'{"id":"5"}','amount','50','49');
INSERT INTO "differences" VALUES(9,2,1,'changed',0,NULL,'{"id":"5"}','updated_at','2026-12-24 12:00:00','2026-12-23 08:00:00');
INSERT INTO "differences" VALUES(9,3,2,'extra',0,NULL,'{"id":"9"}',NULL,NULL,NULL);
INSERT INTO "differences" VALUES(9,4,3,'missing',1,NULL,'{"id":"7"}',NULL,NULL,NULL);
INSERT INTO "differences" VALUES(10,0,0,'changed',0,NULL,'{"id":"4"}','amount','40','0');
INSERT INTO "differences" VALUES(12,0,0,'missing',0,NULL,'{"id":"4"}',NULL,NULL,NULL);
INSERT INTO "differences" VALUES(14,0,0,'missing',0,NULL,'{"id":"4"}',NULL,NULL,NULL);
INSERT INTO "differences" VALUES(16,0,0,'missing',0,NULL,'{"id":"4"}',NULL,NULL,NULL);
INSERT INTO "differences" VALUES(17,0,0,'missing',0,'shop.acknowledged_1','{"id":"4"}',NULL,NULL,NULL);
INSERT INTO "differences" VALUES(19,0,0,'missing',0,NULL,'{"id":"4"}',NULL,NULL,NULL);
INSERT INTO "differences" VALUES(24,0,0,'missing',0,NULL,'{"id":"4"}',NULL,NULL,NULL);
CREATE TABLE failing_channels (
    channel       TEXT PRIMARY KEY,
    failures      INTEGER NOT NULL,
    failing_since TIMESTAMPTZ NOT NULL,
    error         TEXT NOT NULL,
    retry_at      TIMESTAMPTZ NOT NULL,
    held_until    TIMESTAMPTZ -- as the service asked
);
INSERT INTO "failing_channels" VALUES('pager',4,'2026-12-25T01:20:00.017863Z','HTTP 503','2026-12-25T01:50:01.013125Z',NULL);
CREATE TABLE incident_tables (
    incident_id  TEXT NOT NULL REFERENCES incidents (id),
    table_id     TEXT NOT NULL,
    partition_id TEXT NOT NULL,
    result       TEXT NOT NULL, -- JSON
    PRIMARY KEY (incident_id, table_id, partition_id)
);
INSERT INTO "incident_tables" VALUES('8d663e45-bf28-4feb-9251-582cb563c8fb','fixed','2026-12-23','{"table":"fixed","partition":"2026-12-23","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":1,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 changed against 3 rows at the source (33.3%)"],"column_rows":{"amount":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-23","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-24T01:00:00.011829Z","started_at":"2026-12-24T01:00:00.012011Z","milliseconds":{"total":8,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('d92d8a0c-5cf6-493f-b2d8-abf186e33bce','retried','2026-12-24','{"table":"retried","partition":"2026-12-24","level":"L3","method":null,"status":"error","severity":"critical","error":"''shop'' has no table ''retried''","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":"2026-12-25T01:00:00.005349Z","started_at":"2026-12-25T01:00:00.005504Z","milliseconds":{"total":4,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('b6216c8d-0464-441e-933b-839e4fd445e7','accepted','2026-12-24','{"table":"accepted","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: accepted","target":"dw: accepted"},"as_of":"2026-12-25T01:00:00.005017Z","started_at":"2026-12-25T01:00:00.005342Z","milliseconds":{"total":8,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('206d4a5b-f157-409d-a202-c58661f0c5cb','differs','2026-12-24','{"table":"differs","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":4,"target":3,"missing":2,"extra":1,"changed":1,"in_flight":1},"metrics":[{"name":"rows","group":null,"source":"4","target":"3"},{"name":"distinct_keys","group":null,"source":"4","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"},{"name":"sum:amount","group":null,"source":"220","target":"199"},{"name":"nulls:amount","group":null,"source":"0","target":"0"}],"causes":[{"code":"schema_drift","evidence":"the source has columns that have not reached the target: note","next":"add them to the target and to the sync, and reload; or list them in ignore_columns"},{"code":"missed_updates","evidence":"in the one changed row, updated_at is later at the source","next":"make the sync select rows by updated_at, not by when they were created, and reload; if the updates came after the sync, give its signal an as_of"}],"schema":[{"aspect":"column","column":"note","message":"the target has no column note","differs":true,"source":"text","target":null}],"notes":["1 row changed at the source after the sync read it; in flight, and not graded"],"findings":["1 missing, 1 extra, 1 changed against 4 rows at the source (75%)","the target lacks note","the sum of amount is off by 59.5%, over 3 groups"],"column_rows":{"amount":1,"updated_at":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":["note"],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: differs","target":"dw: differs"},"as_of":"2026-12-25T00:30:00Z","started_at":"2026-12-25T01:00:00.005824Z","milliseconds":{"total":10,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('0b3a989b-b7f4-4ecc-bced-dcecbc0ec577','fixed','2026-12-24','{"table":"fixed","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":1,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 changed against 3 rows at the source (33.3%)"],"column_rows":{"amount":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-25T01:00:00.005958Z","started_at":"2026-12-25T01:00:00.006101Z","milliseconds":{"total":8,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('9646de66-ab0b-4d0c-84f2-734f61086ac2','failed','2026-12-24','{"table":"failed","partition":"2026-12-24","level":"L3","method":null,"status":"waiting","severity":"critical","error":"the sync failed","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":null,"started_at":"2026-12-26T11:12:38.648416Z","milliseconds":{"total":0,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('0385b474-faae-49af-adfe-aaa09d26226a','silenced','2026-12-24','{"table":"silenced","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: silenced","target":"dw: silenced"},"as_of":"2026-12-25T01:00:00.021092Z","started_at":"2026-12-25T01:00:00.021296Z","milliseconds":{"total":2,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('1f2a0946-f5c8-4b68-8f81-20adbfa4a151','differed_then_error','2026-12-24','{"table":"differed_then_error","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: differed_then_error","target":"dw: differed_then_error"},"as_of":"2026-12-25T01:00:00.026990Z","started_at":"2026-12-25T01:00:00.027126Z","milliseconds":{"total":2,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('3eab4243-3d7a-4d86-9b8d-1f94b5033557','accepted_error','2026-12-24','{"table":"accepted_error","partition":"2026-12-24","level":"L3","method":null,"status":"error","severity":"critical","error":"''shop'' has no table ''accepted_error''; did you mean ''accepted_error_away''?","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":"2026-12-25T01:00:00.021636Z","started_at":"2026-12-25T01:00:00.026730Z","milliseconds":{"total":0,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('f1a2800c-a990-45e0-a25a-e0f1f2186d11','differed_then_accepted_error','2026-12-24','{"table":"differed_then_accepted_error","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: differed_then_accepted_error","target":"dw: differed_then_accepted_error"},"as_of":"2026-12-25T01:00:00.028028Z","started_at":"2026-12-25T01:00:00.028175Z","milliseconds":{"total":3,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('2a881bb7-cb99-4b98-9f3d-7674a9237ffa','acknowledged','2026-12-24','{"table":"acknowledged","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{"shop.acknowledged_0":2,"shop.acknowledged_1":1},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: acknowledged_0 and 1 more shards","target":"dw: acknowledged"},"as_of":"2026-12-25T01:00:00.029076Z","started_at":"2026-12-25T01:00:00.029247Z","milliseconds":{"total":3,"source":1,"target":0}}');
INSERT INTO "incident_tables" VALUES('2e40834e-8c05-470a-a566-ce5c2d0a6ea6','unreachable','2026-12-24','{"table":"unreachable","partition":"2026-12-24","level":"L3","method":null,"status":"error","severity":"critical","error":"connection ''cold'': absent.db: unable to open database file; check the path and its permissions","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":"cold","resumed":false,"relation":{"source":null,"target":null},"as_of":"2026-12-25T01:00:00.036796Z","started_at":"2026-12-25T01:00:00.038307Z","milliseconds":{"total":1,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('368af044-2180-41b9-95f8-924e89bfbee0','accepted_unsignalled','2026-12-24','{"table":"accepted_unsignalled","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: accepted_unsignalled","target":"dw: accepted_unsignalled"},"as_of":null,"started_at":"2026-12-25T01:00:00.038188Z","milliseconds":{"total":2,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('52436caa-618c-41f2-952c-7d82bd9fe50e','late','2026-12-24','{"table":"late","partition":"2026-12-24","level":"L3","method":null,"status":"waiting","severity":"critical","error":"there was no signal at the deadline, 2026-12-25 01:05","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":null,"started_at":"2026-12-26T11:12:38.883090Z","milliseconds":{"total":0,"source":0,"target":0}}');
INSERT INTO "incident_tables" VALUES('9e3cced4-0c61-4f1c-a988-7522381d6953','queued','2026-12-24','{"table":"queued","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: queued","target":"dw: queued"},"as_of":"2026-12-25T01:20:00.003667Z","started_at":"2026-12-25T01:20:00.004045Z","milliseconds":{"total":5,"source":0,"target":0}}');
CREATE TABLE incidents (
    id              TEXT PRIMARY KEY,
    kind            TEXT NOT NULL, -- table, connection, channel
    subject         TEXT NOT NULL,
    partition_id    TEXT NOT NULL, -- empty unless it is a table's
    problem         TEXT NOT NULL, -- data, error, sync_failed, sync_late, unreachable, channel
    severity        TEXT NOT NULL,
    worst_severity  TEXT NOT NULL,
    owner           TEXT,
    cause           TEXT,
    detail          TEXT,
    level           TEXT, -- that a check needs to close it
    evidence        TEXT, -- signal, source: what the target was found to differ from
    opened_at       TIMESTAMPTZ NOT NULL,
    updated_at      TIMESTAMPTZ NOT NULL,
    acknowledged_at TIMESTAMPTZ,
    acknowledged_by TEXT,
    review_at       TIMESTAMPTZ,
    closed_at       TIMESTAMPTZ,
    closed_by       TEXT
);
INSERT INTO "incidents" VALUES('8d663e45-bf28-4feb-9251-582cb563c8fb','table','fixed','2026-12-23','data','critical','critical','sales',NULL,'1 changed against 3 rows at the source (33.3%)','L3','source','2026-12-24T01:00:00.021338Z','2026-12-24T01:00:00.021338Z',NULL,NULL,NULL,'2026-12-24T02:00:00.007112Z',NULL);
INSERT INTO "incidents" VALUES('d92d8a0c-5cf6-493f-b2d8-abf186e33bce','table','retried','2026-12-24','error','critical','critical','sales',NULL,'''shop'' has no table ''retried''','L3',NULL,'2026-12-25T01:00:00.012148Z','2026-12-25T01:00:00.012148Z',NULL,NULL,'2026-12-25T05:00:00.012148Z',NULL,NULL);
INSERT INTO "incidents" VALUES('b6216c8d-0464-441e-933b-839e4fd445e7','table','accepted','2026-12-24','data','critical','critical','sales',NULL,'1 missing against 3 rows at the source (33.3%)','L3','source','2026-12-25T01:00:00.014917Z','2026-12-25T01:00:00.014917Z','2026-12-25T01:10:00.003014Z','bo','2026-12-25T05:00:00.014917Z',NULL,NULL);
INSERT INTO "incidents" VALUES('206d4a5b-f157-409d-a202-c58661f0c5cb','table','differs','2026-12-24','data','critical','critical','sales','schema_drift','1 missing, 1 extra, 1 changed against 4 rows at the source (75%)','L3','source','2026-12-25T01:00:00.017040Z','2026-12-25T01:00:00.017040Z',NULL,NULL,'2026-12-25T05:00:00.017040Z',NULL,NULL);
INSERT INTO "incidents" VALUES('0b3a989b-b7f4-4ecc-bced-dcecbc0ec577','table','fixed','2026-12-24','data','critical','critical','sales',NULL,'1 changed against 3 rows at the source (33.3%)','L3','source','2026-12-25T01:00:00.019038Z','2026-12-25T01:00:00.019038Z',NULL,NULL,NULL,'2026-12-25T01:20:00.010037Z',NULL);
INSERT INTO "incidents" VALUES('9646de66-ab0b-4d0c-84f2-734f61086ac2','table','failed','2026-12-24','sync_failed','critical','critical','sales',NULL,'the sync failed',NULL,NULL,'2026-12-25T01:00:00.021575Z','2026-12-25T01:00:00.021575Z',NULL,NULL,'2026-12-25T05:00:00.021575Z',NULL,NULL);
INSERT INTO "incidents" VALUES('0385b474-faae-49af-adfe-aaa09d26226a','table','silenced','2026-12-24','data','critical','critical','sales',NULL,'1 missing against 3 rows at the source (33.3%)','L3','source','2026-12-25T01:00:00.023851Z','2026-12-25T01:00:00.023851Z',NULL,NULL,'2026-12-25T04:00:00.000491Z',NULL,NULL);
INSERT INTO "incidents" VALUES('1f2a0946-f5c8-4b68-8f81-20adbfa4a151','table','differed_then_error','2026-12-24','data','critical','critical','sales',NULL,'1 missing against 3 rows at the source (33.3%)','L3','source','2026-12-25T01:00:00.030370Z','2026-12-25T01:00:00.030370Z',NULL,NULL,'2026-12-25T05:00:00.030370Z',NULL,NULL);
INSERT INTO "incidents" VALUES('3eab4243-3d7a-4d86-9b8d-1f94b5033557','table','accepted_error','2026-12-24','error','critical','critical','sales',NULL,'''shop'' has no table ''accepted_error''; did you mean ''accepted_error_away''?','L3',NULL,'2026-12-25T01:00:00.033008Z','2026-12-25T01:00:00.033008Z','2026-12-25T01:10:00.003175Z','ann','2026-12-25T05:00:00.033008Z',NULL,NULL);
INSERT INTO "incidents" VALUES('f1a2800c-a990-45e0-a25a-e0f1f2186d11','table','differed_then_accepted_error','2026-12-24','data','critical','critical','sales',NULL,'1 missing against 3 rows at the source (33.3%)','L3','source','2026-12-25T01:00:00.034792Z','2026-12-25T01:00:00.034792Z','2026-12-25T01:10:00.003143Z','ann','2026-12-25T05:00:00.034792Z',NULL,NULL);
INSERT INTO "incidents" VALUES('2a881bb7-cb99-4b98-9f3d-7674a9237ffa','table','acknowledged','2026-12-24','data','critical','critical','sales',NULL,'1 missing against 3 rows at the source (33.3%)','L3','source','2026-12-25T01:00:00.036527Z','2026-12-25T01:00:00.036527Z','2026-12-25T01:10:00.001680Z','ann','2026-12-25T05:00:00.036527Z',NULL,NULL);
INSERT INTO "incidents" VALUES('2e40834e-8c05-470a-a566-ce5c2d0a6ea6','connection','cold','','unreachable','critical','critical',NULL,NULL,'connection ''cold'': absent.db: unable to open database file; check the path and its permissions',NULL,NULL,'2026-12-25T01:00:00.039893Z','2026-12-25T01:00:00.039893Z',NULL,NULL,'2026-12-25T05:00:00.039893Z',NULL,NULL);
INSERT INTO "incidents" VALUES('368af044-2180-41b9-95f8-924e89bfbee0','table','accepted_unsignalled','2026-12-24','data','critical','critical','sales',NULL,'1 missing against 3 rows at the source (33.3%)','L3','source','2026-12-25T01:00:00.041425Z','2026-12-25T01:00:00.041425Z','2026-12-25T01:10:00.002577Z','ann','2026-12-25T05:00:00.041425Z',NULL,NULL);
INSERT INTO "incidents" VALUES('52436caa-618c-41f2-952c-7d82bd9fe50e','table','late','2026-12-24','sync_late','critical','critical','sales',NULL,'there was no signal at the deadline, 2026-12-25 01:05',NULL,NULL,'2026-12-25T01:10:00.005965Z','2026-12-25T01:10:00.005965Z',NULL,NULL,'2026-12-25T05:10:00.005965Z',NULL,NULL);
INSERT INTO "incidents" VALUES('9e3cced4-0c61-4f1c-a988-7522381d6953','table','queued','2026-12-24','data','critical','critical','sales',NULL,'1 missing against 3 rows at the source (33.3%)','L3','source','2026-12-25T01:20:00.012730Z','2026-12-25T01:20:00.012730Z',NULL,NULL,'2026-12-25T05:20:00.012730Z',NULL,NULL);
INSERT INTO "incidents" VALUES('8c25379c-569e-4810-9708-155deed78825','channel','pager','','channel','critical','critical',NULL,NULL,'HTTP 503',NULL,NULL,'2026-12-25T01:35:00.007227Z','2026-12-25T01:40:01.013125Z',NULL,NULL,'2026-12-25T05:35:00.007227Z',NULL,NULL);
CREATE TABLE metrics (
    check_id        BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    ordinal         INTEGER NOT NULL,
    name            TEXT NOT NULL,
    group_key       TEXT, -- a JSON object
    source_value    TEXT,
    target_value    TEXT,
    holds_row_value INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (check_id, ordinal)
);
INSERT INTO "metrics" VALUES(1,0,'rows',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(1,1,'distinct_keys',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(1,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(1,3,'max_key',NULL,'3','3',1);
INSERT INTO "metrics" VALUES(2,0,'rows',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(2,1,'distinct_keys',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(2,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(2,3,'max_key',NULL,'3','3',1);
INSERT INTO "metrics" VALUES(3,0,'rows',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(3,1,'distinct_keys',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(3,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(3,3,'max_key',NULL,'3','3',1);
INSERT INTO "metrics" VALUES(4,0,'rows',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(4,1,'distinct_keys',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(4,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(4,3,'max_key',NULL,'3','3',1);
INSERT INTO "metrics" VALUES(4,4,'sum:amount',NULL,'60','60',0);
INSERT INTO "metrics" VALUES(4,5,'nulls:amount',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(4,6,'signal_rows',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(5,0,'rows',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(5,1,'distinct_keys',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(5,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(5,3,'max_key',NULL,'3','3',1);
INSERT INTO "metrics" VALUES(6,0,'rows',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(6,1,'distinct_keys',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(6,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(6,3,'max_key',NULL,'3','3',1);
INSERT INTO "metrics" VALUES(8,0,'rows',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(8,1,'distinct_keys',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(8,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(8,3,'max_key',NULL,'6','6',1);
INSERT INTO "metrics" VALUES(9,0,'rows',NULL,'4','3',0);
INSERT INTO "metrics" VALUES(9,1,'distinct_keys',NULL,'4','3',0);
INSERT INTO "metrics" VALUES(9,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(9,3,'max_key',NULL,'7','9',1);
INSERT INTO "metrics" VALUES(9,4,'latest:updated_at',NULL,'2026-12-25 00:45:00','2026-12-24 12:00:00',1);
INSERT INTO "metrics" VALUES(9,5,'sum:amount',NULL,'220','199',0);
INSERT INTO "metrics" VALUES(9,6,'nulls:amount',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(9,7,'sum:amount','{"shop":"it''s 西"}','0','90',1);
INSERT INTO "metrics" VALUES(9,8,'sum:amount','{"shop":"west"}','100','60',1);
INSERT INTO "metrics" VALUES(9,9,'sum:amount','{"shop":"east"}','120','49',1);
INSERT INTO "metrics" VALUES(10,0,'rows',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(10,1,'distinct_keys',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(10,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(10,3,'max_key',NULL,'6','6',1);
INSERT INTO "metrics" VALUES(12,0,'rows',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(12,1,'distinct_keys',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(12,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(12,3,'max_key',NULL,'6','6',1);
INSERT INTO "metrics" VALUES(13,0,'rows',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(13,1,'distinct_keys',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(13,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(13,3,'max_key',NULL,'6','6',1);
INSERT INTO "metrics" VALUES(13,4,'sum:amount',NULL,'150','150',0);
INSERT INTO "metrics" VALUES(13,5,'nulls:amount',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(13,6,'signal_rows',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(14,0,'rows',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(14,1,'distinct_keys',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(14,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(14,3,'max_key',NULL,'6','6',1);
INSERT INTO "metrics" VALUES(16,0,'rows',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(16,1,'distinct_keys',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(16,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(16,3,'max_key',NULL,'6','6',1);
INSERT INTO "metrics" VALUES(17,0,'rows',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(17,1,'distinct_keys',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(17,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(17,3,'max_key',NULL,'6','6',1);
INSERT INTO "metrics" VALUES(19,0,'rows',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(19,1,'distinct_keys',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(19,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(19,3,'max_key',NULL,'6','6',1);
INSERT INTO "metrics" VALUES(23,0,'rows',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(23,1,'distinct_keys',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(23,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(23,3,'max_key',NULL,'6','6',1);
INSERT INTO "metrics" VALUES(24,0,'rows',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(24,1,'distinct_keys',NULL,'3','2',0);
INSERT INTO "metrics" VALUES(24,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(24,3,'max_key',NULL,'6','6',1);
INSERT INTO "metrics" VALUES(25,0,'rows',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(25,1,'distinct_keys',NULL,'3','3',0);
INSERT INTO "metrics" VALUES(25,2,'null_keys',NULL,'0','0',0);
INSERT INTO "metrics" VALUES(25,3,'max_key',NULL,'6','6',1);
INSERT INTO "metrics" VALUES(26,0,'rows',NULL,'3','3',0);
CREATE TABLE outbox (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    channel     TEXT NOT NULL,
    incident_id TEXT,
    event       TEXT NOT NULL, -- opened, worsened, reminder, resolved, text
    problem     TEXT,
    severity    TEXT NOT NULL,
    subject     TEXT NOT NULL,
    alert       TEXT NOT NULL, -- JSON
    created_at  TIMESTAMPTZ NOT NULL,
    message_id  TEXT, -- set before the first attempt; the alerts of a digest share one
    attempts    INTEGER NOT NULL DEFAULT 0,
    error       TEXT,
    outcome     TEXT, -- sent, rejected
    finished_at TIMESTAMPTZ
);
INSERT INTO "outbox" VALUES(1,'team','8d663e45-bf28-4feb-9251-582cb563c8fb','opened','data','critical','fixed','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"8d663e45-bf28-4feb-9251-582cb563c8fb","subject":"fixed","partition":"2026-12-23","owner":"sales","text":null,"level":3,"opened_at":1798074000021338,"created_at":1798074000021338,"tables":[{"table":"fixed","partition":"2026-12-23","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":1,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 changed against 3 rows at the source (33.3%)"],"column_rows":{"amount":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-23","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-24T01:00:00.011829Z","started_at":"2026-12-24T01:00:00.012011Z","milliseconds":{"total":8,"source":0,"target":0}}]}','2026-12-24T01:00:00.021338Z','ad1b4cca-f063-4ec6-9b93-1bfd72b50cfe',1,NULL,'sent','2026-12-24T01:00:00.030161Z');
INSERT INTO "outbox" VALUES(2,'pager','8d663e45-bf28-4feb-9251-582cb563c8fb','opened','data','critical','fixed','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"8d663e45-bf28-4feb-9251-582cb563c8fb","subject":"fixed","partition":"2026-12-23","owner":"sales","text":null,"level":3,"opened_at":1798074000021338,"created_at":1798074000021338,"tables":[{"table":"fixed","partition":"2026-12-23","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":1,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 changed against 3 rows at the source (33.3%)"],"column_rows":{"amount":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-23","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-24T01:00:00.011829Z","started_at":"2026-12-24T01:00:00.012011Z","milliseconds":{"total":8,"source":0,"target":0}}]}','2026-12-24T01:00:00.021338Z','2b056fde-d764-4ffc-8079-15044d5ea676',1,NULL,'sent','2026-12-24T01:00:00.029295Z');
INSERT INTO "outbox" VALUES(3,'team','8d663e45-bf28-4feb-9251-582cb563c8fb','resolved','data','critical','fixed','{"event":"resolved","problem":"data","severity":"critical","previous":"none","incident":"8d663e45-bf28-4feb-9251-582cb563c8fb","subject":"fixed","partition":"2026-12-23","owner":"sales","text":null,"level":3,"opened_at":1798074000021338,"created_at":1798077600007112,"tables":[{"table":"fixed","partition":"2026-12-23","level":"L3","method":"stream","status":"match","severity":"none","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-24T02:00:00.003986Z","started_at":"2026-12-24T02:00:00.004244Z","milliseconds":{"total":2,"source":0,"target":0}}]}','2026-12-24T02:00:00.007112Z','cd7f3917-09cf-4cc2-b0d0-0d4dca39e0f6',1,NULL,'sent','2026-12-24T02:00:00.013407Z');
INSERT INTO "outbox" VALUES(4,'pager','8d663e45-bf28-4feb-9251-582cb563c8fb','resolved','data','critical','fixed','{"event":"resolved","problem":"data","severity":"critical","previous":"none","incident":"8d663e45-bf28-4feb-9251-582cb563c8fb","subject":"fixed","partition":"2026-12-23","owner":"sales","text":null,"level":3,"opened_at":1798074000021338,"created_at":1798077600007112,"tables":[{"table":"fixed","partition":"2026-12-23","level":"L3","method":"stream","status":"match","severity":"none","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-24T02:00:00.003986Z","started_at":"2026-12-24T02:00:00.004244Z","milliseconds":{"total":2,"source":0,"target":0}}]}','2026-12-24T02:00:00.007112Z','c94b4b31-c7bd-4917-aa1e-855d7b32b144',1,NULL,'sent','2026-12-24T02:00:00.012487Z');
INSERT INTO "outbox" VALUES(5,'team','d92d8a0c-5cf6-493f-b2d8-abf186e33bce','opened','error','critical','retried','{"event":"opened","problem":"error","severity":"critical","previous":"none","incident":"d92d8a0c-5cf6-493f-b2d8-abf186e33bce","subject":"retried","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400012148,"created_at":1798160400012148,"tables":[{"table":"retried","partition":"2026-12-24","level":"L3","method":null,"status":"error","severity":"critical","error":"''shop'' has no table ''retried''","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":"2026-12-25T01:00:00.005349Z","started_at":"2026-12-25T01:00:00.005504Z","milliseconds":{"total":4,"source":0,"target":0}}]}','2026-12-25T01:00:00.012148Z','4bd80d85-d7ec-438e-b0d5-f4427309261c',1,NULL,'sent','2026-12-25T01:00:00.048171Z');
INSERT INTO "outbox" VALUES(6,'team','b6216c8d-0464-441e-933b-839e4fd445e7','opened','data','critical','accepted','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"b6216c8d-0464-441e-933b-839e4fd445e7","subject":"accepted","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400014917,"created_at":1798160400014917,"tables":[{"table":"accepted","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: accepted","target":"dw: accepted"},"as_of":"2026-12-25T01:00:00.005017Z","started_at":"2026-12-25T01:00:00.005342Z","milliseconds":{"total":8,"source":0,"target":0}}]}','2026-12-25T01:00:00.014917Z','4919834d-e446-432d-a266-5226e62bca6d',1,NULL,'sent','2026-12-25T01:00:00.051185Z');
INSERT INTO "outbox" VALUES(7,'team','206d4a5b-f157-409d-a202-c58661f0c5cb','opened','data','critical','differs','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"206d4a5b-f157-409d-a202-c58661f0c5cb","subject":"differs","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400017040,"created_at":1798160400017040,"tables":[{"table":"differs","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":4,"target":3,"missing":2,"extra":1,"changed":1,"in_flight":1},"metrics":[{"name":"rows","group":null,"source":"4","target":"3"},{"name":"distinct_keys","group":null,"source":"4","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"},{"name":"sum:amount","group":null,"source":"220","target":"199"},{"name":"nulls:amount","group":null,"source":"0","target":"0"}],"causes":[{"code":"schema_drift","evidence":"the source has columns that have not reached the target: note","next":"add them to the target and to the sync, and reload; or list them in ignore_columns"},{"code":"missed_updates","evidence":"in the one changed row, updated_at is later at the source","next":"make the sync select rows by updated_at, not by when they were created, and reload; if the updates came after the sync, give its signal an as_of"}],"schema":[{"aspect":"column","column":"note","message":"the target has no column note","differs":true,"source":"text","target":null}],"notes":["1 row changed at the source after the sync read it; in flight, and not graded"],"findings":["1 missing, 1 extra, 1 changed against 4 rows at the source (75%)","the target lacks note","the sum of amount is off by 59.5%, over 3 groups"],"column_rows":{"amount":1,"updated_at":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":["note"],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: differs","target":"dw: differs"},"as_of":"2026-12-25T00:30:00Z","started_at":"2026-12-25T01:00:00.005824Z","milliseconds":{"total":10,"source":0,"target":0}}]}','2026-12-25T01:00:00.017040Z','dd12f111-7d33-4b2d-9c7c-f9d1769d81c8',1,NULL,'sent','2026-12-25T01:00:00.053431Z');
INSERT INTO "outbox" VALUES(8,'team','0b3a989b-b7f4-4ecc-bced-dcecbc0ec577','opened','data','critical','fixed','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"0b3a989b-b7f4-4ecc-bced-dcecbc0ec577","subject":"fixed","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400019038,"created_at":1798160400019038,"tables":[{"table":"fixed","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":1,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 changed against 3 rows at the source (33.3%)"],"column_rows":{"amount":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-25T01:00:00.005958Z","started_at":"2026-12-25T01:00:00.006101Z","milliseconds":{"total":8,"source":0,"target":0}}]}','2026-12-25T01:00:00.019038Z','9f28b99f-ff6f-464b-9733-871aac675972',1,NULL,'sent','2026-12-25T01:00:00.055483Z');
INSERT INTO "outbox" VALUES(9,'pager','0b3a989b-b7f4-4ecc-bced-dcecbc0ec577','opened','data','critical','fixed','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"0b3a989b-b7f4-4ecc-bced-dcecbc0ec577","subject":"fixed","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400019038,"created_at":1798160400019038,"tables":[{"table":"fixed","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":1,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 changed against 3 rows at the source (33.3%)"],"column_rows":{"amount":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-25T01:00:00.005958Z","started_at":"2026-12-25T01:00:00.006101Z","milliseconds":{"total":8,"source":0,"target":0}}]}','2026-12-25T01:00:00.019038Z','779e9cbb-d2e9-430e-b125-bd3f56ef1e66',1,NULL,'sent','2026-12-25T01:00:00.046241Z');
INSERT INTO "outbox" VALUES(10,'team','9646de66-ab0b-4d0c-84f2-734f61086ac2','opened','sync_failed','critical','failed','{"event":"opened","problem":"sync_failed","severity":"critical","previous":"none","incident":"9646de66-ab0b-4d0c-84f2-734f61086ac2","subject":"failed","partition":"2026-12-24","owner":"sales","text":null,"level":0,"opened_at":1798160400021575,"created_at":1798160400021575,"tables":[{"table":"failed","partition":"2026-12-24","level":"L3","method":null,"status":"waiting","severity":"critical","error":"the sync failed","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":null,"started_at":"2026-12-26T11:12:38.648416Z","milliseconds":{"total":0,"source":0,"target":0}}]}','2026-12-25T01:00:00.021575Z','875dc455-ef45-438b-9828-8bb1e390aac0',1,NULL,'sent','2026-12-25T01:00:00.057258Z');
INSERT INTO "outbox" VALUES(11,'team','1f2a0946-f5c8-4b68-8f81-20adbfa4a151','opened','data','critical','differed_then_error','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"1f2a0946-f5c8-4b68-8f81-20adbfa4a151","subject":"differed_then_error","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400030370,"created_at":1798160400030370,"tables":[{"table":"differed_then_error","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: differed_then_error","target":"dw: differed_then_error"},"as_of":"2026-12-25T01:00:00.026990Z","started_at":"2026-12-25T01:00:00.027126Z","milliseconds":{"total":2,"source":0,"target":0}}]}','2026-12-25T01:00:00.030370Z','3cde64a3-5e91-42e9-9fe0-6a864728bc0f',1,NULL,'sent','2026-12-25T01:00:00.059095Z');
INSERT INTO "outbox" VALUES(12,'team','3eab4243-3d7a-4d86-9b8d-1f94b5033557','opened','error','critical','accepted_error','{"event":"opened","problem":"error","severity":"critical","previous":"none","incident":"3eab4243-3d7a-4d86-9b8d-1f94b5033557","subject":"accepted_error","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400033008,"created_at":1798160400033008,"tables":[{"table":"accepted_error","partition":"2026-12-24","level":"L3","method":null,"status":"error","severity":"critical","error":"''shop'' has no table ''accepted_error''; did you mean ''accepted_error_away''?","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":"2026-12-25T01:00:00.021636Z","started_at":"2026-12-25T01:00:00.026730Z","milliseconds":{"total":0,"source":0,"target":0}}]}','2026-12-25T01:00:00.033008Z','e7d69777-3c36-4b36-9430-d5fcd76111f1',1,NULL,'sent','2026-12-25T01:00:00.060733Z');
INSERT INTO "outbox" VALUES(13,'team','f1a2800c-a990-45e0-a25a-e0f1f2186d11','opened','data','critical','differed_then_accepted_error','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"f1a2800c-a990-45e0-a25a-e0f1f2186d11","subject":"differed_then_accepted_error","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400034792,"created_at":1798160400034792,"tables":[{"table":"differed_then_accepted_error","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: differed_then_accepted_error","target":"dw: differed_then_accepted_error"},"as_of":"2026-12-25T01:00:00.028028Z","started_at":"2026-12-25T01:00:00.028175Z","milliseconds":{"total":3,"source":0,"target":0}}]}','2026-12-25T01:00:00.034792Z','67e25d97-7250-4087-a8a8-d320b5419da4',1,NULL,'sent','2026-12-25T01:00:00.062767Z');
INSERT INTO "outbox" VALUES(14,'team','2a881bb7-cb99-4b98-9f3d-7674a9237ffa','opened','data','critical','acknowledged','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"2a881bb7-cb99-4b98-9f3d-7674a9237ffa","subject":"acknowledged","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400036527,"created_at":1798160400036527,"tables":[{"table":"acknowledged","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{"shop.acknowledged_0":2,"shop.acknowledged_1":1},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: acknowledged_0 and 1 more shards","target":"dw: acknowledged"},"as_of":"2026-12-25T01:00:00.029076Z","started_at":"2026-12-25T01:00:00.029247Z","milliseconds":{"total":3,"source":1,"target":0}}]}','2026-12-25T01:00:00.036527Z','ce2896b7-7cf3-4b04-8ae1-20536011b569',1,NULL,'sent','2026-12-25T01:00:00.064903Z');
INSERT INTO "outbox" VALUES(15,'pager','2a881bb7-cb99-4b98-9f3d-7674a9237ffa','opened','data','critical','acknowledged','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"2a881bb7-cb99-4b98-9f3d-7674a9237ffa","subject":"acknowledged","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400036527,"created_at":1798160400036527,"tables":[{"table":"acknowledged","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{"shop.acknowledged_0":2,"shop.acknowledged_1":1},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: acknowledged_0 and 1 more shards","target":"dw: acknowledged"},"as_of":"2026-12-25T01:00:00.029076Z","started_at":"2026-12-25T01:00:00.029247Z","milliseconds":{"total":3,"source":1,"target":0}}]}','2026-12-25T01:00:00.036527Z','ba028017-8bec-4c66-9e01-24f41e6b0901',1,NULL,'sent','2026-12-25T01:00:00.049161Z');
INSERT INTO "outbox" VALUES(16,'team','2e40834e-8c05-470a-a566-ce5c2d0a6ea6','opened','unreachable','critical','cold','{"event":"opened","problem":"unreachable","severity":"critical","previous":"none","incident":"2e40834e-8c05-470a-a566-ce5c2d0a6ea6","subject":"cold","partition":null,"owner":null,"text":"connection ''cold'': absent.db: unable to open database file; check the path and its permissions","level":0,"opened_at":1798160400039893,"created_at":1798160400039893,"tables":[]}','2026-12-25T01:00:00.039893Z','64aadc2d-b4c4-4e25-9140-8b79f459b462',1,NULL,'sent','2026-12-25T01:00:00.067107Z');
INSERT INTO "outbox" VALUES(17,'team','368af044-2180-41b9-95f8-924e89bfbee0','opened','data','critical','accepted_unsignalled','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"368af044-2180-41b9-95f8-924e89bfbee0","subject":"accepted_unsignalled","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400041425,"created_at":1798160400041425,"tables":[{"table":"accepted_unsignalled","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: accepted_unsignalled","target":"dw: accepted_unsignalled"},"as_of":null,"started_at":"2026-12-25T01:00:00.038188Z","milliseconds":{"total":2,"source":0,"target":0}}]}','2026-12-25T01:00:00.041425Z','88930e4b-26c4-4ae1-8daf-b922c62fc740',1,NULL,'sent','2026-12-25T01:00:00.068858Z');
INSERT INTO "outbox" VALUES(18,'team','52436caa-618c-41f2-952c-7d82bd9fe50e','opened','sync_late','critical','late','{"event":"opened","problem":"sync_late","severity":"critical","previous":"none","incident":"52436caa-618c-41f2-952c-7d82bd9fe50e","subject":"late","partition":"2026-12-24","owner":"sales","text":null,"level":0,"opened_at":1798161000005965,"created_at":1798161000005965,"tables":[{"table":"late","partition":"2026-12-24","level":"L3","method":null,"status":"waiting","severity":"critical","error":"there was no signal at the deadline, 2026-12-25 01:05","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":null,"started_at":"2026-12-26T11:12:38.883090Z","milliseconds":{"total":0,"source":0,"target":0}}]}','2026-12-25T01:10:00.005965Z','28c2b71d-5d4f-484b-8e67-e2d244ac658d',1,NULL,'sent','2026-12-25T01:10:00.011621Z');
INSERT INTO "outbox" VALUES(19,'team','0b3a989b-b7f4-4ecc-bced-dcecbc0ec577','resolved','data','critical','fixed','{"event":"resolved","problem":"data","severity":"critical","previous":"none","incident":"0b3a989b-b7f4-4ecc-bced-dcecbc0ec577","subject":"fixed","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400019038,"created_at":1798161600010037,"tables":[{"table":"fixed","partition":"2026-12-24","level":"L3","method":"stream","status":"match","severity":"none","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-25T01:20:00.004033Z","started_at":"2026-12-25T01:20:00.004231Z","milliseconds":{"total":4,"source":0,"target":0}}]}','2026-12-25T01:20:00.010037Z','9da2ae68-288d-4b57-84ca-af396c3a167f',1,NULL,'sent','2026-12-25T01:20:00.019670Z');
INSERT INTO "outbox" VALUES(20,'pager','0b3a989b-b7f4-4ecc-bced-dcecbc0ec577','resolved','data','critical','fixed','{"event":"resolved","problem":"data","severity":"critical","previous":"none","incident":"0b3a989b-b7f4-4ecc-bced-dcecbc0ec577","subject":"fixed","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400019038,"created_at":1798161600010037,"tables":[{"table":"fixed","partition":"2026-12-24","level":"L3","method":"stream","status":"match","severity":"none","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-25T01:20:00.004033Z","started_at":"2026-12-25T01:20:00.004231Z","milliseconds":{"total":4,"source":0,"target":0}}]}','2026-12-25T01:20:00.010037Z','a313a76f-f627-4606-b404-ad87cbbb9218',4,'HTTP 503',NULL,NULL);
INSERT INTO "outbox" VALUES(21,'team','9e3cced4-0c61-4f1c-a988-7522381d6953','opened','data','critical','queued','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"9e3cced4-0c61-4f1c-a988-7522381d6953","subject":"queued","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798161600012730,"created_at":1798161600012730,"tables":[{"table":"queued","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: queued","target":"dw: queued"},"as_of":"2026-12-25T01:20:00.003667Z","started_at":"2026-12-25T01:20:00.004045Z","milliseconds":{"total":5,"source":0,"target":0}}]}','2026-12-25T01:20:00.012730Z','4e52cf9d-44c5-4fc8-943e-4cca72c55638',1,NULL,'sent','2026-12-25T01:20:00.021915Z');
INSERT INTO "outbox" VALUES(22,'pager','9e3cced4-0c61-4f1c-a988-7522381d6953','opened','data','critical','queued','{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"9e3cced4-0c61-4f1c-a988-7522381d6953","subject":"queued","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798161600012730,"created_at":1798161600012730,"tables":[{"table":"queued","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: queued","target":"dw: queued"},"as_of":"2026-12-25T01:20:00.003667Z","started_at":"2026-12-25T01:20:00.004045Z","milliseconds":{"total":5,"source":0,"target":0}}]}','2026-12-25T01:20:00.012730Z',NULL,0,NULL,NULL,NULL);
INSERT INTO "outbox" VALUES(23,'team','8c25379c-569e-4810-9708-155deed78825','opened','channel','critical','pager','{"event":"opened","problem":"channel","severity":"critical","previous":"none","incident":"8c25379c-569e-4810-9708-155deed78825","subject":"pager","partition":null,"owner":null,"text":"HTTP 503","level":0,"opened_at":1798162500007227,"created_at":1798162500007227,"tables":[]}','2026-12-25T01:35:00.007227Z','dbf8cd37-514c-4b93-ae2a-19bc826d8227',1,NULL,'sent','2026-12-25T01:35:00.009731Z');
CREATE TABLE partitions (
    table_id      TEXT NOT NULL,
    partition_id  TEXT NOT NULL,
    day           DATE NOT NULL,
    check_id      BIGINT REFERENCES checks (id) ON DELETE CASCADE,
    shallow       INTEGER NOT NULL DEFAULT 0,
    attempts      INTEGER NOT NULL DEFAULT 0,
    due_at        TIMESTAMPTZ,
    revisit_as_of TIMESTAMPTZ,
    PRIMARY KEY (table_id, partition_id)
);
INSERT INTO "partitions" VALUES('accepted_unsignalled','2026-12-23','2026-12-23',5,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('revisited','2026-12-22','2026-12-22',NULL,0,0,NULL,'2026-12-24T01:00:00.011519Z');
INSERT INTO "partitions" VALUES('revisited','2026-12-23','2026-12-23',1,0,0,'2026-12-25T01:40:00.007549Z','2026-12-25T01:40:00.002838Z');
INSERT INTO "partitions" VALUES('late','2026-12-23','2026-12-23',2,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('fixed','2026-12-23','2026-12-23',6,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('matched','2026-12-23','2026-12-23',4,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('accepted_unsignalled','2026-12-24','2026-12-24',19,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('retried','2026-12-24','2026-12-24',7,0,1,'2026-12-25T03:00:00.012125Z',NULL);
INSERT INTO "partitions" VALUES('accepted','2026-12-24','2026-12-24',8,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('differs','2026-12-24','2026-12-24',9,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('fixed','2026-12-24','2026-12-24',23,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('failed','2026-12-24','2026-12-24',11,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('silenced','2026-12-24','2026-12-24',12,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('matched','2026-12-24','2026-12-24',13,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('differed_then_error','2026-12-24','2026-12-24',20,0,1,'2026-12-25T03:10:00.007347Z',NULL);
INSERT INTO "partitions" VALUES('accepted_error','2026-12-24','2026-12-24',15,0,1,'2026-12-25T03:00:00.032990Z',NULL);
INSERT INTO "partitions" VALUES('differed_then_accepted_error','2026-12-24','2026-12-24',21,0,1,'2026-12-25T03:10:00.009412Z',NULL);
INSERT INTO "partitions" VALUES('acknowledged','2026-12-24','2026-12-24',17,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('unreachable','2026-12-24','2026-12-24',18,0,1,'2026-12-25T03:00:00.039867Z',NULL);
INSERT INTO "partitions" VALUES('late','2026-12-24','2026-12-24',22,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('queued','2026-12-24','2026-12-24',24,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('revisited','2026-12-24','2026-12-24',25,0,0,NULL,NULL);
INSERT INTO "partitions" VALUES('shallow','2026-12-24','2026-12-24',26,1,0,NULL,NULL);
CREATE TABLE remarks (
    check_id BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    kind     TEXT NOT NULL, -- finding, note
    ordinal  INTEGER NOT NULL,
    message  TEXT NOT NULL,
    PRIMARY KEY (check_id, kind, ordinal)
);
INSERT INTO "remarks" VALUES(3,'finding',0,'1 changed against 3 rows at the source (33.3%)');
INSERT INTO "remarks" VALUES(8,'finding',0,'1 missing against 3 rows at the source (33.3%)');
INSERT INTO "remarks" VALUES(9,'finding',0,'1 missing, 1 extra, 1 changed against 4 rows at the source (75%)');
INSERT INTO "remarks" VALUES(9,'finding',1,'the target lacks note');
INSERT INTO "remarks" VALUES(9,'finding',2,'the sum of amount is off by 59.5%, over 3 groups');
INSERT INTO "remarks" VALUES(9,'note',0,'1 row changed at the source after the sync read it; in flight, and not graded');
INSERT INTO "remarks" VALUES(10,'finding',0,'1 changed against 3 rows at the source (33.3%)');
INSERT INTO "remarks" VALUES(11,'finding',0,'the sync failed');
INSERT INTO "remarks" VALUES(12,'finding',0,'1 missing against 3 rows at the source (33.3%)');
INSERT INTO "remarks" VALUES(14,'finding',0,'1 missing against 3 rows at the source (33.3%)');
INSERT INTO "remarks" VALUES(16,'finding',0,'1 missing against 3 rows at the source (33.3%)');
INSERT INTO "remarks" VALUES(17,'finding',0,'1 missing against 3 rows at the source (33.3%)');
INSERT INTO "remarks" VALUES(19,'finding',0,'1 missing against 3 rows at the source (33.3%)');
INSERT INTO "remarks" VALUES(22,'finding',0,'there was no signal at the deadline, 2026-12-25 01:05');
INSERT INTO "remarks" VALUES(24,'finding',0,'1 missing against 3 rows at the source (33.3%)');
CREATE TABLE runs (
    id          TEXT PRIMARY KEY,
    command     TEXT NOT NULL,
    host        TEXT NOT NULL,
    version     TEXT NOT NULL,
    started_at  TIMESTAMPTZ NOT NULL,
    finished_at TIMESTAMPTZ,
    resume_key  TEXT
);
INSERT INTO "runs" VALUES('20261224-010000-bd8486','tick','host','1.0.0','2026-12-24T01:00:00.009119Z','2026-12-24T01:00:00.033270Z',NULL);
INSERT INTO "runs" VALUES('20261224-020000-06e21e','tick','host','1.0.0','2026-12-24T02:00:00.001467Z','2026-12-24T02:00:00.014129Z',NULL);
INSERT INTO "runs" VALUES('20261225-010000-557986','tick','host','1.0.0','2026-12-25T01:00:00.001537Z','2026-12-25T01:00:00.070521Z',NULL);
INSERT INTO "runs" VALUES('20261225-011000-4a94be','run','host','1.0.0','2026-12-25T01:10:00.002232Z','2026-12-25T01:10:00.010834Z',NULL);
INSERT INTO "runs" VALUES('20261225-011000-9d2d5d','tick','host','1.0.0','2026-12-25T01:10:00.002039Z','2026-12-25T01:10:00.012530Z',NULL);
INSERT INTO "runs" VALUES('20261225-012000-303c1e','tick','host','1.0.0','2026-12-25T01:20:00.001942Z','2026-12-25T01:20:00.022799Z',NULL);
INSERT INTO "runs" VALUES('20261225-014000-52e60b','tick','host','1.0.0','2026-12-25T01:40:00.001982Z',NULL,NULL);
INSERT INTO "runs" VALUES('20261225-014000-de1688','run','host','1.0.0','2026-12-25T01:40:00.001584Z','2026-12-25T01:40:00.007465Z',NULL);
CREATE TABLE schema_findings (
    check_id     BIGINT NOT NULL REFERENCES checks (id) ON DELETE CASCADE,
    ordinal      INTEGER NOT NULL,
    aspect       TEXT NOT NULL,
    column_name  TEXT,
    source_value TEXT,
    target_value TEXT,
    message      TEXT,
    differs      INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (check_id, ordinal)
);
INSERT INTO "schema_findings" VALUES(9,0,'column','note','text',NULL,'the target has no column note',1);
CREATE TABLE schema_versions (version INTEGER PRIMARY KEY, applied_at TIMESTAMPTZ);
INSERT INTO "schema_versions" VALUES(1,'2026-12-24T01:00:00.004844Z');
INSERT INTO "schema_versions" VALUES(2,'2026-12-24T01:00:00.005586Z');
INSERT INTO "schema_versions" VALUES(3,'2026-12-24T01:00:00.006703Z');
CREATE TABLE silences (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    pattern      TEXT NOT NULL,
    partition_id TEXT NOT NULL, -- empty for all
    reason       TEXT,
    created_by   TEXT NOT NULL,
    created_at   TIMESTAMPTZ NOT NULL,
    ends_at      TIMESTAMPTZ NOT NULL
);
INSERT INTO "silences" VALUES(1,'silenced','','being loaded again','ann','2026-12-25T01:00:00.001603Z','2026-12-25T04:00:00.000491Z');
CREATE TABLE syncs (
    table_id      TEXT NOT NULL,
    partition_id  TEXT NOT NULL,
    sync_id       TEXT NOT NULL,
    day           DATE NOT NULL,
    status        TEXT NOT NULL,
    row_count     BIGINT,
    as_of         TIMESTAMPTZ,
    signalled_at  TIMESTAMPTZ NOT NULL,
    delay_seconds BIGINT NOT NULL, -- after the partition's end
    late_seconds  BIGINT,          -- after the deadline: negative if before it, NULL with none
    PRIMARY KEY (table_id, partition_id, sync_id)
);
INSERT INTO "syncs" VALUES('revisited','2026-12-23','eab1e134-c713-4459-ae1e-93dcec5135b6','2026-12-23','success',NULL,'2026-12-24T01:00:00.011519Z','2026-12-24T01:00:00.011519Z',3600,NULL);
INSERT INTO "syncs" VALUES('late','2026-12-23','74ce155f-d608-406b-9d2e-fedf91412a88','2026-12-23','success',NULL,'2026-12-24T01:00:00.012144Z','2026-12-24T01:00:00.012144Z',3600,-299);
INSERT INTO "syncs" VALUES('fixed','2026-12-23','a7202ca5-bbe5-4ea6-8440-6810987519d8','2026-12-23','success',NULL,'2026-12-24T01:00:00.011829Z','2026-12-24T01:00:00.011829Z',3600,NULL);
INSERT INTO "syncs" VALUES('matched','2026-12-23','fd40897b-e051-41c0-a96e-b2a071b9f7d1','2026-12-23','success',3,'2026-12-24T00:30:00.000000Z','2026-12-24T01:00:00.000550Z',3600,-10799);
INSERT INTO "syncs" VALUES('fixed','2026-12-23','7bc81eec-3eed-4008-a6d5-fe7d55bea3fb','2026-12-23','success',NULL,'2026-12-24T02:00:00.003986Z','2026-12-24T02:00:00.003986Z',7200,NULL);
INSERT INTO "syncs" VALUES('retried','2026-12-24','40486181-6641-4d69-b90f-4965d5eda0ee','2026-12-24','success',NULL,'2026-12-25T01:00:00.005349Z','2026-12-25T01:00:00.005349Z',3600,NULL);
INSERT INTO "syncs" VALUES('accepted','2026-12-24','ac05705f-94a8-4f6a-93cd-ae2fa5c4a85d','2026-12-24','success',NULL,'2026-12-25T01:00:00.005017Z','2026-12-25T01:00:00.005017Z',3600,NULL);
INSERT INTO "syncs" VALUES('differs','2026-12-24','58edc397-d6d6-4a9e-bde5-472e571e4ac9','2026-12-24','success',NULL,'2026-12-25T00:30:00.000000Z','2026-12-25T01:00:00.005666Z',3600,NULL);
INSERT INTO "syncs" VALUES('fixed','2026-12-24','aa448c37-e125-4e62-af8d-ab7625938404','2026-12-24','success',NULL,'2026-12-25T01:00:00.005958Z','2026-12-25T01:00:00.005958Z',3600,NULL);
INSERT INTO "syncs" VALUES('failed','2026-12-24','60411ee0-0d4b-4cc4-91c0-84ee5a5546ca','2026-12-24','failed',NULL,'2026-12-25T01:00:00.019928Z','2026-12-25T01:00:00.019928Z',3600,NULL);
INSERT INTO "syncs" VALUES('silenced','2026-12-24','25a88881-e755-4768-835d-a32b52002f51','2026-12-24','success',NULL,'2026-12-25T01:00:00.021092Z','2026-12-25T01:00:00.021092Z',3600,NULL);
INSERT INTO "syncs" VALUES('matched','2026-12-24','4ef1fdc9-86e0-405a-9eee-640ae034ded6','2026-12-24','success',3,'2026-12-25T01:00:00.000574Z','2026-12-25T01:00:00.000574Z',3600,-10799);
INSERT INTO "syncs" VALUES('differed_then_error','2026-12-24','027d56fb-12fe-4a11-9f47-681c12a7c632','2026-12-24','success',NULL,'2026-12-25T01:00:00.026990Z','2026-12-25T01:00:00.026990Z',3600,NULL);
INSERT INTO "syncs" VALUES('accepted_error','2026-12-24','fbe82585-ac1c-4ba8-a6ca-801e457b4660','2026-12-24','success',NULL,'2026-12-25T01:00:00.021636Z','2026-12-25T01:00:00.021636Z',3600,NULL);
INSERT INTO "syncs" VALUES('differed_then_accepted_error','2026-12-24','d3003c85-c4bb-4863-b953-cffb83a8f6ff','2026-12-24','success',NULL,'2026-12-25T01:00:00.028028Z','2026-12-25T01:00:00.028028Z',3600,NULL);
INSERT INTO "syncs" VALUES('acknowledged','2026-12-24','0a8b3f32-ec40-449b-8648-67eecdbaf13f','2026-12-24','success',NULL,'2026-12-25T01:00:00.029076Z','2026-12-25T01:00:00.029076Z',3600,NULL);
INSERT INTO "syncs" VALUES('unreachable','2026-12-24','6254a874-2f44-446a-a04e-937f3195de3b','2026-12-24','success',NULL,'2026-12-25T01:00:00.036796Z','2026-12-25T01:00:00.036796Z',3600,NULL);
INSERT INTO "syncs" VALUES('fixed','2026-12-24','684514c6-56ea-422f-8fb0-37851dfbb902','2026-12-24','success',NULL,'2026-12-25T01:20:00.004033Z','2026-12-25T01:20:00.004033Z',4800,NULL);
INSERT INTO "syncs" VALUES('queued','2026-12-24','70372339-8d92-4068-ab35-8c5bb52a7b71','2026-12-24','success',NULL,'2026-12-25T01:20:00.003667Z','2026-12-25T01:20:00.003667Z',4800,NULL);
INSERT INTO "syncs" VALUES('revisited','2026-12-24','9dfeaa5f-bf22-4c5b-a982-6fccbc515063','2026-12-24','success',NULL,'2026-12-25T01:40:00.002838Z','2026-12-25T01:40:00.002838Z',6000,NULL);
INSERT INTO "syncs" VALUES('shallow','2026-12-24','0f83a155-ca93-459a-a5ed-d3750fbf5da1','2026-12-24','success',NULL,'2026-12-25T01:40:00.000780Z','2026-12-25T01:40:00.000780Z',6000,NULL);
CREATE TABLE watched_tables (
    table_id         TEXT PRIMARY KEY,
    check_count      BIGINT NOT NULL DEFAULT 0,
    newest_partition TEXT, -- that was checked
    next_partition   TEXT  -- whose `at` or `deadline` tick has yet to deal with
);
INSERT INTO "watched_tables" VALUES('matched',2,'2026-12-24','2026-12-24');
INSERT INTO "watched_tables" VALUES('accepted_unsignalled',2,'2026-12-24','2026-12-25');
INSERT INTO "watched_tables" VALUES('late',2,'2026-12-24','2026-12-25');
INSERT INTO "watched_tables" VALUES('revisited',2,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('fixed',4,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('retried',1,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('accepted',1,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('differs',1,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('failed',1,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('silenced',1,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('differed_then_error',2,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('accepted_error',1,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('differed_then_accepted_error',2,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('acknowledged',1,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('unreachable',1,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('queued',1,'2026-12-24',NULL);
INSERT INTO "watched_tables" VALUES('shallow',1,'2026-12-24',NULL);
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX runs_to_resume ON runs (resume_key) WHERE resume_key IS NOT NULL;
CREATE INDEX checks_by_run ON checks (run_id);
CREATE INDEX checks_by_table ON checks (table_id, partition_id);
CREATE INDEX checks_by_day ON checks (day);
CREATE INDEX partitions_by_day ON partitions (day);
CREATE INDEX partitions_by_check ON partitions (check_id);
CREATE INDEX partitions_due ON partitions (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX syncs_by_day ON syncs (day);
CREATE INDEX acceptances_by_table ON acceptances (table_id, partition_id);
CREATE UNIQUE INDEX incidents_open ON incidents (kind, subject, partition_id) WHERE closed_at IS NULL;
CREATE INDEX incidents_to_review ON incidents (review_at) WHERE review_at IS NOT NULL;
CREATE INDEX incidents_by_time ON incidents (opened_at);
CREATE INDEX outbox_waiting ON outbox (channel, id) WHERE finished_at IS NULL;
CREATE INDEX outbox_finished ON outbox (channel, finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX outbox_by_incident ON outbox (incident_id);
CREATE INDEX silences_by_end ON silences (ends_at);
CREATE INDEX checks_by_age ON checks (values_pruned, started_at);
CREATE INDEX incidents_by_closing ON incidents (closed_at) WHERE closed_at IS NOT NULL;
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('checks',26);
INSERT INTO "sqlite_sequence" VALUES('outbox',23);
INSERT INTO "sqlite_sequence" VALUES('silences',1);
INSERT INTO "sqlite_sequence" VALUES('acceptances',4);
COMMIT;
