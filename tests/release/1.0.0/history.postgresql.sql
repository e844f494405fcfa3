CREATE TABLE public.acceptances (
    id bigint NOT NULL,
    table_id text NOT NULL,
    partition_id text NOT NULL,
    day date NOT NULL,
    sync_id text,
    check_id bigint,
    accepted_at timestamp with time zone NOT NULL,
    accepted_by text NOT NULL,
    reason text NOT NULL
);
CREATE SEQUENCE public.acceptances_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.acceptances_id_seq OWNED BY public.acceptances.id;
CREATE TABLE public.causes (
    check_id bigint NOT NULL,
    ordinal integer NOT NULL,
    code text NOT NULL,
    evidence text,
    next_step text
);
CREATE TABLE public.checks (
    id bigint NOT NULL,
    run_id text NOT NULL,
    table_id text NOT NULL,
    partition_id text NOT NULL,
    day date NOT NULL,
    kind text DEFAULT 'check'::text NOT NULL,
    sync_id text,
    status text NOT NULL,
    severity text NOT NULL,
    error text,
    level text NOT NULL,
    configured_level text,
    level_reason text,
    owner text,
    method text,
    source_rows bigint,
    target_rows bigint,
    missing_rows bigint,
    extra_rows bigint,
    changed_rows bigint,
    in_flight_rows bigint,
    examined_rows bigint,
    lower_bounds integer DEFAULT 0 NOT NULL,
    sampled double precision DEFAULT 1 NOT NULL,
    resumed integer DEFAULT 0 NOT NULL,
    usual_rows bigint,
    differs_since text,
    source_relation text,
    target_relation text,
    source_filter text,
    target_filter text,
    key_columns text,
    covered_columns text,
    uncovered_columns text,
    ignored_columns text,
    as_of timestamp with time zone,
    started_at timestamp with time zone NOT NULL,
    seconds double precision DEFAULT 0 NOT NULL,
    source_seconds double precision DEFAULT 0 NOT NULL,
    target_seconds double precision DEFAULT 0 NOT NULL,
    values_pruned integer DEFAULT 0 NOT NULL
);
CREATE VIEW public.alert_causes AS
 SELECT c.table_id,
    c.partition_id,
    c.day,
    c.severity,
    c.owner,
    COALESCE(k.code,
        CASE
            WHEN (c.kind = ANY (ARRAY['failed_sync'::text, 'missed_deadline'::text])) THEN c.kind
            WHEN (c.status = 'error'::text) THEN 'error'::text
            WHEN (c.usual_rows IS NOT NULL) THEN 'unusual_size'::text
            WHEN ((c.source_rows = 0) AND (c.target_rows = 0)) THEN 'empty_partition'::text
            ELSE 'unexplained'::text
        END) AS cause,
    c.id AS check_id
   FROM (public.checks c
     LEFT JOIN public.causes k ON ((k.check_id = c.id)))
  WHERE ((c.severity = ANY (ARRAY['warning'::text, 'critical'::text])) AND (c.kind <> 'schema'::text));
CREATE TABLE public.breakdowns (
    check_id bigint NOT NULL,
    kind text NOT NULL,
    ordinal integer NOT NULL,
    name text NOT NULL,
    row_count bigint NOT NULL
);
CREATE SEQUENCE public.checks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.checks_id_seq OWNED BY public.checks.id;
CREATE TABLE public.chores (
    name text NOT NULL,
    done_at timestamp with time zone NOT NULL
);
CREATE TABLE public.differences (
    check_id bigint NOT NULL,
    ordinal integer NOT NULL,
    row_ordinal integer NOT NULL,
    kind text NOT NULL,
    in_flight integer DEFAULT 0 NOT NULL,
    shard text,
    row_key text,
    column_name text,
    source_value text,
    target_value text
);
CREATE TABLE public.partitions (
    table_id text NOT NULL,
    partition_id text NOT NULL,
    day date NOT NULL,
    check_id bigint,
    shallow integer DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone,
    revisit_as_of timestamp with time zone
);
CREATE VIEW public.current_differences AS
 SELECT p.table_id,
    p.partition_id,
    p.day,
    d.kind,
    d.in_flight,
    d.row_key,
    d.column_name,
    d.source_value,
    d.target_value
   FROM (public.partitions p
     JOIN public.differences d ON ((d.check_id = p.check_id)));
CREATE TABLE public.metrics (
    check_id bigint NOT NULL,
    ordinal integer NOT NULL,
    name text NOT NULL,
    group_key text,
    source_value text,
    target_value text,
    holds_row_value integer DEFAULT 0 NOT NULL
);
CREATE VIEW public.current_metrics AS
 SELECT p.table_id,
    p.partition_id,
    p.day,
    m.name,
    m.group_key,
    m.source_value,
    m.target_value
   FROM (public.partitions p
     JOIN public.metrics m ON ((m.check_id = p.check_id)));
CREATE VIEW public.partition_status AS
 SELECT p.table_id,
    p.partition_id,
    p.day,
    c.status,
    c.severity,
    c.level,
    c.owner,
    c.source_rows,
    c.target_rows,
        CASE c.status
            WHEN 'match'::text THEN (0)::bigint
            WHEN 'differ'::text THEN (COALESCE(((c.missing_rows + c.extra_rows) + COALESCE(c.changed_rows, (0)::bigint)), abs((c.source_rows - c.target_rows))) - COALESCE(c.in_flight_rows, (0)::bigint))
            ELSE NULL::bigint
        END AS differing_rows,
    c.differs_since,
    c.error,
    c.started_at AS checked_at,
    c.id AS check_id
   FROM (public.partitions p
     JOIN public.checks c ON ((c.id = p.check_id)));
CREATE VIEW public.daily_totals AS
 SELECT partition_status.day,
    count(*) AS partitions,
    count(
        CASE
            WHEN (partition_status.status = 'match'::text) THEN 1
            ELSE NULL::integer
        END) AS matching,
    count(
        CASE
            WHEN (partition_status.status = 'differ'::text) THEN 1
            ELSE NULL::integer
        END) AS differing,
    count(
        CASE
            WHEN (partition_status.status = ANY (ARRAY['error'::text, 'waiting'::text])) THEN 1
            ELSE NULL::integer
        END) AS unchecked,
    sum(partition_status.source_rows) AS source_rows,
    sum(partition_status.target_rows) AS target_rows,
    sum(partition_status.differing_rows) AS differing_rows
   FROM public.partition_status
  GROUP BY partition_status.day;
CREATE TABLE public.failing_channels (
    channel text NOT NULL,
    failures integer NOT NULL,
    failing_since timestamp with time zone NOT NULL,
    error text NOT NULL,
    retry_at timestamp with time zone NOT NULL,
    held_until timestamp with time zone
);
CREATE TABLE public.incident_tables (
    incident_id text NOT NULL,
    table_id text NOT NULL,
    partition_id text NOT NULL,
    result text NOT NULL
);
CREATE TABLE public.incidents (
    id text NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL,
    partition_id text NOT NULL,
    problem text NOT NULL,
    severity text NOT NULL,
    worst_severity text NOT NULL,
    owner text,
    cause text,
    detail text,
    level text,
    evidence text,
    opened_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    acknowledged_at timestamp with time zone,
    acknowledged_by text,
    review_at timestamp with time zone,
    closed_at timestamp with time zone,
    closed_by text
);
CREATE VIEW public.open_incidents AS
 SELECT incidents.subject,
    incidents.partition_id,
    incidents.problem,
    incidents.severity,
    incidents.owner,
    incidents.cause,
    incidents.opened_at,
    incidents.acknowledged_by
   FROM public.incidents
  WHERE (incidents.closed_at IS NULL);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    channel text NOT NULL,
    incident_id text,
    event text NOT NULL,
    problem text,
    severity text NOT NULL,
    subject text NOT NULL,
    alert text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    message_id text,
    attempts integer DEFAULT 0 NOT NULL,
    error text,
    outcome text,
    finished_at timestamp with time zone
);
CREATE SEQUENCE public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.outbox_id_seq OWNED BY public.outbox.id;
CREATE TABLE public.remarks (
    check_id bigint NOT NULL,
    kind text NOT NULL,
    ordinal integer NOT NULL,
    message text NOT NULL
);
CREATE TABLE public.runs (
    id text NOT NULL,
    command text NOT NULL,
    host text NOT NULL,
    version text NOT NULL,
    started_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone,
    resume_key text
);
CREATE TABLE public.schema_findings (
    check_id bigint NOT NULL,
    ordinal integer NOT NULL,
    aspect text NOT NULL,
    column_name text,
    source_value text,
    target_value text,
    message text,
    differs integer DEFAULT 0 NOT NULL
);
CREATE TABLE public.schema_versions (
    version integer NOT NULL,
    applied_at timestamp with time zone
);
CREATE TABLE public.silences (
    id bigint NOT NULL,
    pattern text NOT NULL,
    partition_id text NOT NULL,
    reason text,
    created_by text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    ends_at timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.silences_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.silences_id_seq OWNED BY public.silences.id;
CREATE TABLE public.syncs (
    table_id text NOT NULL,
    partition_id text NOT NULL,
    sync_id text NOT NULL,
    day date NOT NULL,
    status text NOT NULL,
    row_count bigint,
    as_of timestamp with time zone,
    signalled_at timestamp with time zone NOT NULL,
    delay_seconds bigint NOT NULL,
    late_seconds bigint
);
CREATE VIEW public.sync_times AS
 SELECT syncs.table_id,
    syncs.partition_id,
    syncs.day,
    min(syncs.signalled_at) AS signalled_at,
    min(syncs.delay_seconds) AS delay_seconds,
    min(syncs.late_seconds) AS late_seconds
   FROM public.syncs
  WHERE (syncs.status = 'success'::text)
  GROUP BY syncs.table_id, syncs.partition_id, syncs.day;
CREATE TABLE public.watched_tables (
    table_id text NOT NULL,
    check_count bigint DEFAULT 0 NOT NULL,
    newest_partition text,
    next_partition text
);
CREATE VIEW public.table_status AS
 SELECT s.table_id,
    s.partition_id,
    s.day,
    s.status,
    s.severity,
    s.level,
    s.owner,
    s.source_rows,
    s.target_rows,
    s.differing_rows,
    s.differs_since,
    s.error,
    s.checked_at,
    s.check_id
   FROM (public.watched_tables w
     JOIN public.partition_status s ON (((s.table_id = w.table_id) AND (s.partition_id = w.newest_partition))));
ALTER TABLE ONLY public.acceptances ALTER COLUMN id SET DEFAULT nextval('public.acceptances_id_seq'::regclass);
ALTER TABLE ONLY public.checks ALTER COLUMN id SET DEFAULT nextval('public.checks_id_seq'::regclass);
ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);
ALTER TABLE ONLY public.silences ALTER COLUMN id SET DEFAULT nextval('public.silences_id_seq'::regclass);
INSERT INTO public.acceptances VALUES (1, 'accepted', '2026-12-24', '2026-12-24', '78144595-b8b8-44ea-8d44-3aae5898f481', 9, '2026-12-25 01:10:00.010619+00', 'bo', 'a test order');
INSERT INTO public.acceptances VALUES (2, 'accepted_unsignalled', '2026-12-24', '2026-12-24', NULL, 18, '2026-12-25 01:10:00.010814+00', 'ann', 'a known gap');
INSERT INTO public.acceptances VALUES (3, 'accepted_error', '2026-12-24', '2026-12-24', '4515134b-56b7-47bb-a51e-101563c5939a', 14, '2026-12-25 01:10:00.012385+00', 'ann', 'compared with an export');
INSERT INTO public.acceptances VALUES (4, 'differed_then_accepted_error', '2026-12-24', '2026-12-24', '5519c0de-4ed2-4c54-bb80-0217fae13457', 21, '2026-12-25 01:10:00.009931+00', 'ann', 'the table is being moved');
INSERT INTO public.breakdowns VALUES (3, 'column', 0, 'amount', 1);
INSERT INTO public.breakdowns VALUES (8, 'column', 0, 'amount', 1);
INSERT INTO public.breakdowns VALUES (10, 'column', 0, 'amount', 1);
INSERT INTO public.breakdowns VALUES (10, 'column', 1, 'updated_at', 1);
INSERT INTO public.breakdowns VALUES (19, 'shard', 0, 'shop.acknowledged_0', 2);
INSERT INTO public.breakdowns VALUES (19, 'shard', 1, 'shop.acknowledged_1', 1);
INSERT INTO public.causes VALUES (10, 0, 'schema_drift', 'the source has columns that have not reached the target: note', 'add them to the target and to the sync, and reload; or list them in ignore_columns');
INSERT INTO public.causes VALUES (10, 1, 'missed_updates', 'in the one changed row, updated_at is later at the source', 'make the sync select rows by updated_at, not by when they were created, and reload; if the updates came after the sync, give its signal an as_of');
INSERT INTO public.checks VALUES (1, '20261224-010000-849c15', 'revisited', '2026-12-23', '2026-12-23', 'check', '48ca9333-ae84-4ad8-b971-dc8c4eaee0df', 'match', 'none', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 3, 0, 0, 0, 0, 0, 0, 1, 0, NULL, NULL, 'shop: revisited', 'dw: revisited', '`dt` = ''2026-12-23''', '`dt` = ''2026-12-23''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-24 01:00:00.051389+00', '2026-12-24 01:00:00.052108+00', 0.005171, 0.000449, 0.000152, 0);
INSERT INTO public.checks VALUES (2, '20261224-010000-849c15', 'matched', '2026-12-23', '2026-12-23', 'check', '30760500-dc3f-4f56-a868-48a707686cf3', 'match', 'none', NULL, 'L3', 'L3', 'the ledger', 'sales', 'stream', 3, 3, 0, 0, 0, 0, 0, 0, 1, 0, NULL, NULL, 'shop: matched', 'dw: matched', '`dt` = ''2026-12-23''', '`dt` = ''2026-12-23''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-24 00:30:00+00', '2026-12-24 01:00:00.052898+00', 0.008192, 0.000154, 0.000118, 0);
INSERT INTO public.checks VALUES (3, '20261224-010000-849c15', 'fixed', '2026-12-23', '2026-12-23', 'check', '6f8ee2f6-f069-461f-a13a-aaf95b43941b', 'differ', 'critical', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 3, 0, 0, 1, 0, 1, 0, 1, 0, NULL, '2026-12-23', 'shop: fixed', 'dw: fixed', '`dt` = ''2026-12-23''', '`dt` = ''2026-12-23''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-24 01:00:00.051971+00', '2026-12-24 01:00:00.053084+00', 0.006743, 0.000495, 0.000436, 0);
INSERT INTO public.checks VALUES (4, '20261224-010000-849c15', 'accepted_unsignalled', '2026-12-23', '2026-12-23', 'check', NULL, 'match', 'none', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 3, 0, 0, 0, 0, 0, 0, 1, 0, NULL, NULL, 'shop: accepted_unsignalled', 'dw: accepted_unsignalled', '`dt` = ''2026-12-23''', '`dt` = ''2026-12-23''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', NULL, '2026-12-24 01:00:00.071723+00', 0.00165, 0.000262, 0.000133, 0);
INSERT INTO public.checks VALUES (5, '20261224-010000-849c15', 'late', '2026-12-23', '2026-12-23', 'check', '37b9171e-33cb-4a8c-a420-3cfa90f485d0', 'match', 'none', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 3, 0, 0, 0, 0, 0, 0, 1, 0, NULL, NULL, 'shop: late', 'dw: late', '`dt` = ''2026-12-23''', '`dt` = ''2026-12-23''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-24 01:00:00.051688+00', '2026-12-24 01:00:00.052986+00', 0.005924, 0.000157, 0.000475, 0);
INSERT INTO public.checks VALUES (6, '20261224-020000-50f40f', 'fixed', '2026-12-23', '2026-12-23', 'check', 'ac528d81-513b-4f55-a6cf-232fab895581', 'match', 'none', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 3, 0, 0, 0, 0, 0, 0, 1, 0, NULL, NULL, 'shop: fixed', 'dw: fixed', '`dt` = ''2026-12-23''', '`dt` = ''2026-12-23''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-24 02:00:00.01268+00', '2026-12-24 02:00:00.013257+00', 0.002943, 0.000194, 0.000166, 0);
INSERT INTO public.checks VALUES (7, '20261225-010000-1e1270', 'retried', '2026-12-24', '2026-12-24', 'check', 'd2d0a4da-29cb-4358-a549-f814a7bb1325', 'error', 'critical', '''shop'' has no table ''retried''', 'L3', 'L3', NULL, 'sales', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 1, 0, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', '[]', '2026-12-25 01:00:00.01532+00', '2026-12-25 01:00:00.017203+00', 0.004146, 0, 0, 0);
INSERT INTO public.checks VALUES (8, '20261225-010000-1e1270', 'fixed', '2026-12-24', '2026-12-24', 'check', 'c6c2f631-8090-47e8-aca4-1c6f21d7ac22', 'differ', 'critical', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 3, 0, 0, 1, 0, 1, 0, 1, 0, NULL, '2026-12-24', 'shop: fixed', 'dw: fixed', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-25 01:00:00.015657+00', '2026-12-25 01:00:00.016753+00', 0.006911, 0.000226, 0.000161, 0);
INSERT INTO public.checks VALUES (9, '20261225-010000-1e1270', 'accepted', '2026-12-24', '2026-12-24', 'check', '78144595-b8b8-44ea-8d44-3aae5898f481', 'differ', 'critical', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 2, 1, 0, 0, 0, 0, 0, 1, 0, NULL, '2026-12-24', 'shop: accepted', 'dw: accepted', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-25 01:00:00.014805+00', '2026-12-25 01:00:00.0157+00', 0.007848, 0.000307, 9.5e-05, 0);
INSERT INTO public.checks VALUES (10, '20261225-010000-1e1270', 'differs', '2026-12-24', '2026-12-24', 'check', '3f62a2d2-0cd0-4eb2-bd1f-57055ce7f9df', 'differ', 'critical', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 4, 3, 2, 1, 1, 1, 1, 0, 1, 0, NULL, '2026-12-24', 'shop: differs', 'dw: differs', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '["id"]', '["id","dt","shop","amount","updated_at"]', '["note"]', '[]', '2026-12-25 00:30:00+00', '2026-12-25 01:00:00.016177+00', 0.00652, 0.000755, 0.001386, 0);
INSERT INTO public.checks VALUES (11, '20261225-010000-1e1270', 'matched', '2026-12-24', '2026-12-24', 'check', '0995015f-24a9-4cb6-ac4f-9a2a3f946903', 'match', 'none', NULL, 'L3', 'L3', 'the ledger', 'sales', 'stream', 3, 3, 0, 0, 0, 0, 0, 0, 1, 0, NULL, NULL, 'shop: matched', 'dw: matched', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-25 01:00:00.000729+00', '2026-12-25 01:00:00.043189+00', 0.001964, 0.000218, 0.000213, 0);
INSERT INTO public.checks VALUES (12, '20261225-010000-1e1270', 'silenced', '2026-12-24', '2026-12-24', 'check', 'd8dac1ae-e380-4afc-b332-b500070f4162', 'differ', 'critical', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 2, 1, 0, 0, 0, 0, 0, 1, 0, NULL, '2026-12-24', 'shop: silenced', 'dw: silenced', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-25 01:00:00.055618+00', '2026-12-25 01:00:00.055962+00', 0.001707, 0.000227, 8.5e-05, 0);
INSERT INTO public.checks VALUES (13, '20261225-010000-1e1270', 'failed', '2026-12-24', '2026-12-24', 'failed_sync', 'cb727980-a681-40ea-bf4e-62fa34b3022d', 'waiting', 'critical', NULL, 'L3', 'L3', NULL, 'sales', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 1, 0, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', '[]', NULL, '2026-12-25 01:00:00.066263+00', 0, 0, 0, 0);
INSERT INTO public.checks VALUES (14, '20261225-010000-1e1270', 'accepted_error', '2026-12-24', '2026-12-24', 'check', '4515134b-56b7-47bb-a51e-101563c5939a', 'error', 'critical', '''shop'' has no table ''accepted_error''; did you mean ''accepted_error_away''?', 'L3', 'L3', NULL, 'sales', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 1, 0, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', '[]', '2026-12-25 01:00:00.046181+00', '2026-12-25 01:00:00.05505+00', 0.000923, 0, 0, 0);
INSERT INTO public.checks VALUES (15, '20261225-010000-1e1270', 'differed_then_accepted_error', '2026-12-24', '2026-12-24', 'check', '5519c0de-4ed2-4c54-bb80-0217fae13457', 'differ', 'critical', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 2, 1, 0, 0, 0, 0, 0, 1, 0, NULL, '2026-12-24', 'shop: differed_then_accepted_error', 'dw: differed_then_accepted_error', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-25 01:00:00.072806+00', '2026-12-25 01:00:00.073283+00', 0.00259, 0.000348, 0.000133, 0);
INSERT INTO public.checks VALUES (16, '20261225-010000-1e1270', 'unreachable', '2026-12-24', '2026-12-24', 'check', 'dafb56da-25fd-4015-a100-7f5a040dd505', 'error', 'critical', 'connection ''cold'': absent.db: unable to open database file; check the path and its permissions', 'L3', 'L3', NULL, 'sales', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 1, 0, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', '[]', '2026-12-25 01:00:00.076163+00', '2026-12-25 01:00:00.076571+00', 0.000832, 0, 0, 0);
INSERT INTO public.checks VALUES (17, '20261225-010000-1e1270', 'differed_then_error', '2026-12-24', '2026-12-24', 'check', '0bc4c808-1221-4e03-9bb7-1c32dd8b4c87', 'differ', 'critical', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 2, 1, 0, 0, 0, 0, 0, 1, 0, NULL, '2026-12-24', 'shop: differed_then_error', 'dw: differed_then_error', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-25 01:00:00.074847+00', '2026-12-25 01:00:00.076002+00', 0.003951, 0.000277, 0.000116, 0);
INSERT INTO public.checks VALUES (18, '20261225-010000-1e1270', 'accepted_unsignalled', '2026-12-24', '2026-12-24', 'check', NULL, 'differ', 'critical', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 2, 1, 0, 0, 0, 0, 0, 1, 0, NULL, '2026-12-24', 'shop: accepted_unsignalled', 'dw: accepted_unsignalled', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', NULL, '2026-12-25 01:00:00.084092+00', 0.001928, 0.000266, 0.000106, 0);
INSERT INTO public.checks VALUES (19, '20261225-010000-1e1270', 'acknowledged', '2026-12-24', '2026-12-24', 'check', '70271a5f-e571-497c-881f-05ddc5100200', 'differ', 'critical', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 2, 1, 0, 0, 0, 0, 0, 1, 0, NULL, '2026-12-24', 'shop: acknowledged_0 and 1 more shards', 'dw: acknowledged', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-25 01:00:00.073209+00', '2026-12-25 01:00:00.073702+00', 0.007514, 0.002379, 0.000225, 0);
INSERT INTO public.checks VALUES (20, '20261225-011000-8fd503', 'differed_then_error', '2026-12-24', '2026-12-24', 'check', '0bc4c808-1221-4e03-9bb7-1c32dd8b4c87', 'error', 'critical', '''shop'' has no table ''differed_then_error''; did you mean ''differed_then_error_away''?', 'L3', 'L3', NULL, 'sales', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 1, 0, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', '[]', '2026-12-25 01:00:00.074847+00', '2026-12-25 01:10:00.014129+00', 0.003366, 0, 0, 0);
INSERT INTO public.checks VALUES (21, '20261225-011000-8fd503', 'differed_then_accepted_error', '2026-12-24', '2026-12-24', 'check', '5519c0de-4ed2-4c54-bb80-0217fae13457', 'error', 'critical', '''shop'' has no table ''differed_then_accepted_error''; did you mean ''differed_then_accepted_error_away''?', 'L3', 'L3', NULL, 'sales', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 1, 0, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', '[]', '2026-12-25 01:00:00.072806+00', '2026-12-25 01:10:00.014628+00', 0.003067, 0, 0, 0);
INSERT INTO public.checks VALUES (22, '20261225-011000-e1b800', 'late', '2026-12-24', '2026-12-24', 'missed_deadline', NULL, 'waiting', 'critical', NULL, 'L3', 'L3', NULL, 'sales', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 1, 0, NULL, NULL, NULL, NULL, NULL, NULL, '[]', '[]', '[]', '[]', NULL, '2026-12-25 01:10:00.014682+00', 0, 0, 0, 0);
INSERT INTO public.checks VALUES (23, '20261225-012000-2de105', 'queued', '2026-12-24', '2026-12-24', 'check', '3c8db937-7ae5-4d81-b779-c18cc9269615', 'differ', 'critical', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 2, 1, 0, 0, 0, 0, 0, 1, 0, NULL, '2026-12-24', 'shop: queued', 'dw: queued', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-25 01:20:00.013526+00', '2026-12-25 01:20:00.015529+00', 0.005402, 0.000563, 0.000184, 0);
INSERT INTO public.checks VALUES (24, '20261225-012000-2de105', 'fixed', '2026-12-24', '2026-12-24', 'check', 'd010ef19-8d3b-4bca-8922-f883e15aa4b7', 'match', 'none', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 3, 0, 0, 0, 0, 0, 0, 1, 0, NULL, NULL, 'shop: fixed', 'dw: fixed', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-25 01:20:00.013973+00', '2026-12-25 01:20:00.016139+00', 0.005028, 0.000196, 0.000128, 0);
INSERT INTO public.checks VALUES (25, '20261225-014000-3818dc', 'revisited', '2026-12-24', '2026-12-24', 'check', '585a6fd1-336f-422c-a336-ff8a28d442ad', 'match', 'none', NULL, 'L3', 'L3', NULL, 'sales', 'stream', 3, 3, 0, 0, 0, 0, 0, 0, 1, 0, NULL, NULL, 'shop: revisited', 'dw: revisited', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '["id"]', '["id","dt","shop","amount","updated_at"]', '[]', '[]', '2026-12-25 01:40:00.009794+00', '2026-12-25 01:40:00.015712+00', 0.003463, 0.000253, 0.000252, 0);
INSERT INTO public.checks VALUES (26, '20261225-014000-fec966', 'shallow', '2026-12-24', '2026-12-24', 'check', '3065dcaf-df02-41d3-aaff-61fec914ce31', 'match', 'none', NULL, 'L1', 'L3', NULL, 'sales', 'count', 3, 3, NULL, NULL, NULL, NULL, 0, 0, 1, 0, NULL, NULL, 'shop: shallow', 'dw: shallow', '`dt` = ''2026-12-24''', '`dt` = ''2026-12-24''', '[]', '[]', '["id","dt","shop","amount","updated_at"]', '[]', '2026-12-25 01:40:00.00071+00', '2026-12-25 01:40:00.013724+00', 0.003065, 7.2e-05, 4.8e-05, 0);
INSERT INTO public.chores VALUES ('retention', '2026-12-25 01:00:00.124814+00');
INSERT INTO public.differences VALUES (3, 0, 0, 'changed', 0, NULL, '{"id":"1"}', 'amount', '10', '0');
INSERT INTO public.differences VALUES (8, 0, 0, 'changed', 0, NULL, '{"id":"4"}', 'amount', '40', '0');
INSERT INTO public.differences VALUES (9, 0, 0, 'missing', 0, NULL, '{"id":"4"}', NULL, NULL, NULL);
INSERT INTO public.differences VALUES (10, 0, 0, 'missing', 0, NULL, '{"id":"4"}', NULL, NULL, NULL);
INSERT INTO public.differences VALUES (10, 1, 1, 'changed', 0, NULL, '{"id":"5"}', 'amount', '50', '49');
INSERT INTO public.differences VALUES (10, 2, 1, 'changed', 0, NULL, '{"id":"5"}', 'updated_at', '2026-12-24 12:00:00', '2026-12-23 08:00:00');
INSERT INTO public.differences VALUES (10, 3, 2, 'extra', 0, NULL, '{"id":"9"}', NULL, NULL, NULL);
INSERT INTO public.differences VALUES (10, 4, 3, 'missing', 1, NULL, '{"id":"7"}', NULL, NULL, NULL);
INSERT INTO public.differences VALUES (12, 0, 0, 'missing', 0, NULL, '{"id":"4"}', NULL, NULL, NULL);
INSERT INTO public.differences VALUES (15, 0, 0, 'missing', 0, NULL, '{"id":"4"}', NULL, NULL, NULL);
INSERT INTO public.differences VALUES (17, 0, 0, 'missing', 0, NULL, '{"id":"4"}', NULL, NULL, NULL);
INSERT INTO public.differences VALUES (18, 0, 0, 'missing', 0, NULL, '{"id":"4"}', NULL, NULL, NULL);
INSERT INTO public.differences VALUES (19, 0, 0, 'missing', 0, 'shop.acknowledged_1', '{"id":"4"}', NULL, NULL, NULL);
INSERT INTO public.differences VALUES (23, 0, 0, 'missing', 0, NULL, '{"id":"4"}', NULL, NULL, NULL);
INSERT INTO public.failing_channels VALUES ('pager', 4, '2026-12-25 01:20:00.046801+00', 'HTTP 503', '2026-12-25 01:50:01.035473+00', NULL);
INSERT INTO public.incident_tables VALUES ('eb5d546d-c0e2-4105-99c8-04ef244441fe', 'fixed', '2026-12-23', '{"table":"fixed","partition":"2026-12-23","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":1,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 changed against 3 rows at the source (33.3%)"],"column_rows":{"amount":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-23","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-24T01:00:00.051971Z","started_at":"2026-12-24T01:00:00.053084Z","milliseconds":{"total":6,"source":0,"target":0}}');
INSERT INTO public.incident_tables VALUES ('84571246-c8d2-48fe-99e3-467abd9086bb', 'retried', '2026-12-24', '{"table":"retried","partition":"2026-12-24","level":"L3","method":null,"status":"error","severity":"critical","error":"''shop'' has no table ''retried''","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":"2026-12-25T01:00:00.015320Z","started_at":"2026-12-25T01:00:00.017203Z","milliseconds":{"total":4,"source":0,"target":0}}');
INSERT INTO public.incident_tables VALUES ('e2860b98-9136-4377-906f-4d4ebe7f6baf', 'fixed', '2026-12-24', '{"table":"fixed","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":1,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 changed against 3 rows at the source (33.3%)"],"column_rows":{"amount":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-25T01:00:00.015657Z","started_at":"2026-12-25T01:00:00.016753Z","milliseconds":{"total":6,"source":0,"target":0}}');
INSERT INTO public.incident_tables VALUES ('058800ea-f0ed-4ac5-9b51-11b6644976cf', 'accepted', '2026-12-24', '{"table":"accepted","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: accepted","target":"dw: accepted"},"as_of":"2026-12-25T01:00:00.014805Z","started_at":"2026-12-25T01:00:00.015700Z","milliseconds":{"total":7,"source":0,"target":0}}');
INSERT INTO public.incident_tables VALUES ('801ad6aa-f658-4d7d-8ea3-15decf08cac6', 'differs', '2026-12-24', '{"table":"differs","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":4,"target":3,"missing":2,"extra":1,"changed":1,"in_flight":1},"metrics":[{"name":"rows","group":null,"source":"4","target":"3"},{"name":"distinct_keys","group":null,"source":"4","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"},{"name":"sum:amount","group":null,"source":"220","target":"199"},{"name":"nulls:amount","group":null,"source":"0","target":"0"}],"causes":[{"code":"schema_drift","evidence":"the source has columns that have not reached the target: note","next":"add them to the target and to the sync, and reload; or list them in ignore_columns"},{"code":"missed_updates","evidence":"in the one changed row, updated_at is later at the source","next":"make the sync select rows by updated_at, not by when they were created, and reload; if the updates came after the sync, give its signal an as_of"}],"schema":[{"aspect":"column","column":"note","message":"the target has no column note","differs":true,"source":"text","target":null}],"notes":["1 row changed at the source after the sync read it; in flight, and not graded"],"findings":["1 missing, 1 extra, 1 changed against 4 rows at the source (75%)","the target lacks note","the sum of amount is off by 59.5%, over 3 groups"],"column_rows":{"amount":1,"updated_at":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":["note"],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: differs","target":"dw: differs"},"as_of":"2026-12-25T00:30:00Z","started_at":"2026-12-25T01:00:00.016177Z","milliseconds":{"total":6,"source":0,"target":1}}');
INSERT INTO public.incident_tables VALUES ('e604e586-c1fa-498a-abb5-05e3c21eb09d', 'silenced', '2026-12-24', '{"table":"silenced","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: silenced","target":"dw: silenced"},"as_of":"2026-12-25T01:00:00.055618Z","started_at":"2026-12-25T01:00:00.055962Z","milliseconds":{"total":1,"source":0,"target":0}}');
INSERT INTO public.incident_tables VALUES ('0fe4c429-2cf8-4852-8cf3-1f603c8289e9', 'failed', '2026-12-24', '{"table":"failed","partition":"2026-12-24","level":"L3","method":null,"status":"waiting","severity":"critical","error":"the sync failed","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":null,"started_at":"2026-12-26T11:12:42.418727Z","milliseconds":{"total":0,"source":0,"target":0}}');
INSERT INTO public.incident_tables VALUES ('5a03a83a-f99f-4c6a-b259-250e9abdac9c', 'accepted_error', '2026-12-24', '{"table":"accepted_error","partition":"2026-12-24","level":"L3","method":null,"status":"error","severity":"critical","error":"''shop'' has no table ''accepted_error''; did you mean ''accepted_error_away''?","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":"2026-12-25T01:00:00.046181Z","started_at":"2026-12-25T01:00:00.055050Z","milliseconds":{"total":0,"source":0,"target":0}}');
INSERT INTO public.incident_tables VALUES ('86432346-9e28-40e7-84f4-5a9613fefdb7', 'differed_then_accepted_error', '2026-12-24', '{"table":"differed_then_accepted_error","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: differed_then_accepted_error","target":"dw: differed_then_accepted_error"},"as_of":"2026-12-25T01:00:00.072806Z","started_at":"2026-12-25T01:00:00.073283Z","milliseconds":{"total":2,"source":0,"target":0}}');
INSERT INTO public.incident_tables VALUES ('c9ba4393-612c-4048-8cfb-fd94f2cfc7f5', 'unreachable', '2026-12-24', '{"table":"unreachable","partition":"2026-12-24","level":"L3","method":null,"status":"error","severity":"critical","error":"connection ''cold'': absent.db: unable to open database file; check the path and its permissions","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":"cold","resumed":false,"relation":{"source":null,"target":null},"as_of":"2026-12-25T01:00:00.076163Z","started_at":"2026-12-25T01:00:00.076571Z","milliseconds":{"total":0,"source":0,"target":0}}');
INSERT INTO public.incident_tables VALUES ('da80c3b8-2681-4a29-9a92-a7462d0755f0', 'differed_then_error', '2026-12-24', '{"table":"differed_then_error","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: differed_then_error","target":"dw: differed_then_error"},"as_of":"2026-12-25T01:00:00.074847Z","started_at":"2026-12-25T01:00:00.076002Z","milliseconds":{"total":3,"source":0,"target":0}}');
INSERT INTO public.incident_tables VALUES ('9e92ca56-6c53-4731-9fb4-c8a570cc1781', 'accepted_unsignalled', '2026-12-24', '{"table":"accepted_unsignalled","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: accepted_unsignalled","target":"dw: accepted_unsignalled"},"as_of":null,"started_at":"2026-12-25T01:00:00.084092Z","milliseconds":{"total":1,"source":0,"target":0}}');
INSERT INTO public.incident_tables VALUES ('431fd411-b317-42a5-921d-1bb7848b988c', 'acknowledged', '2026-12-24', '{"table":"acknowledged","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{"shop.acknowledged_0":2,"shop.acknowledged_1":1},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: acknowledged_0 and 1 more shards","target":"dw: acknowledged"},"as_of":"2026-12-25T01:00:00.073209Z","started_at":"2026-12-25T01:00:00.073702Z","milliseconds":{"total":7,"source":2,"target":0}}');
INSERT INTO public.incident_tables VALUES ('c7e7bec3-c1bc-432d-86a1-c06530a0ac29', 'late', '2026-12-24', '{"table":"late","partition":"2026-12-24","level":"L3","method":null,"status":"waiting","severity":"critical","error":"there was no signal at the deadline, 2026-12-25 01:05","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":null,"started_at":"2026-12-26T11:12:42.731671Z","milliseconds":{"total":0,"source":0,"target":0}}');
INSERT INTO public.incident_tables VALUES ('6a328f2d-2311-476b-9b73-08f235caeaee', 'queued', '2026-12-24', '{"table":"queued","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: queued","target":"dw: queued"},"as_of":"2026-12-25T01:20:00.013526Z","started_at":"2026-12-25T01:20:00.015529Z","milliseconds":{"total":5,"source":0,"target":0}}');
INSERT INTO public.incidents VALUES ('eb5d546d-c0e2-4105-99c8-04ef244441fe', 'table', 'fixed', '2026-12-23', 'data', 'critical', 'critical', 'sales', NULL, '1 changed against 3 rows at the source (33.3%)', 'L3', 'source', '2026-12-24 01:00:00.077069+00', '2026-12-24 01:00:00.077069+00', NULL, NULL, NULL, '2026-12-24 02:00:00.021487+00', NULL);
INSERT INTO public.incidents VALUES ('84571246-c8d2-48fe-99e3-467abd9086bb', 'table', 'retried', '2026-12-24', 'error', 'critical', 'critical', 'sales', NULL, '''shop'' has no table ''retried''', 'L3', NULL, '2026-12-25 01:00:00.025314+00', '2026-12-25 01:00:00.025314+00', NULL, NULL, '2026-12-25 05:00:00.025314+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('801ad6aa-f658-4d7d-8ea3-15decf08cac6', 'table', 'differs', '2026-12-24', 'data', 'critical', 'critical', 'sales', 'schema_drift', '1 missing, 1 extra, 1 changed against 4 rows at the source (75%)', 'L3', 'source', '2026-12-25 01:00:00.052212+00', '2026-12-25 01:00:00.052212+00', NULL, NULL, '2026-12-25 05:00:00.052212+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('e604e586-c1fa-498a-abb5-05e3c21eb09d', 'table', 'silenced', '2026-12-24', 'data', 'critical', 'critical', 'sales', NULL, '1 missing against 3 rows at the source (33.3%)', 'L3', 'source', '2026-12-25 01:00:00.064677+00', '2026-12-25 01:00:00.064677+00', NULL, NULL, '2026-12-25 04:00:00.000633+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('0fe4c429-2cf8-4852-8cf3-1f603c8289e9', 'table', 'failed', '2026-12-24', 'sync_failed', 'critical', 'critical', 'sales', NULL, 'the sync failed', NULL, NULL, '2026-12-25 01:00:00.067324+00', '2026-12-25 01:00:00.067324+00', NULL, NULL, '2026-12-25 05:00:00.067324+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('c9ba4393-612c-4048-8cfb-fd94f2cfc7f5', 'connection', 'cold', '', 'unreachable', 'critical', 'critical', NULL, NULL, 'connection ''cold'': absent.db: unable to open database file; check the path and its permissions', NULL, NULL, '2026-12-25 01:00:00.082512+00', '2026-12-25 01:00:00.082512+00', NULL, NULL, '2026-12-25 05:00:00.082512+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('da80c3b8-2681-4a29-9a92-a7462d0755f0', 'table', 'differed_then_error', '2026-12-24', 'data', 'critical', 'critical', 'sales', NULL, '1 missing against 3 rows at the source (33.3%)', 'L3', 'source', '2026-12-25 01:00:00.087329+00', '2026-12-25 01:00:00.087329+00', NULL, NULL, '2026-12-25 05:00:00.087329+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('431fd411-b317-42a5-921d-1bb7848b988c', 'table', 'acknowledged', '2026-12-24', 'data', 'critical', 'critical', 'sales', NULL, '1 missing against 3 rows at the source (33.3%)', 'L3', 'source', '2026-12-25 01:00:00.094384+00', '2026-12-25 01:00:00.094384+00', '2026-12-25 01:10:00.010291+00', 'ann', '2026-12-25 05:00:00.094384+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('058800ea-f0ed-4ac5-9b51-11b6644976cf', 'table', 'accepted', '2026-12-24', 'data', 'critical', 'critical', 'sales', NULL, '1 missing against 3 rows at the source (33.3%)', 'L3', 'source', '2026-12-25 01:00:00.040489+00', '2026-12-25 01:00:00.040489+00', '2026-12-25 01:10:00.011731+00', 'bo', '2026-12-25 05:00:00.040489+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('9e92ca56-6c53-4731-9fb4-c8a570cc1781', 'table', 'accepted_unsignalled', '2026-12-24', 'data', 'critical', 'critical', 'sales', NULL, '1 missing against 3 rows at the source (33.3%)', 'L3', 'source', '2026-12-25 01:00:00.090487+00', '2026-12-25 01:00:00.090487+00', '2026-12-25 01:10:00.01208+00', 'ann', '2026-12-25 05:00:00.090487+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('5a03a83a-f99f-4c6a-b259-250e9abdac9c', 'table', 'accepted_error', '2026-12-24', 'error', 'critical', 'critical', 'sales', NULL, '''shop'' has no table ''accepted_error''; did you mean ''accepted_error_away''?', 'L3', NULL, '2026-12-25 01:00:00.069931+00', '2026-12-25 01:00:00.069931+00', '2026-12-25 01:10:00.01347+00', 'ann', '2026-12-25 05:00:00.069931+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('86432346-9e28-40e7-84f4-5a9613fefdb7', 'table', 'differed_then_accepted_error', '2026-12-24', 'data', 'critical', 'critical', 'sales', NULL, '1 missing against 3 rows at the source (33.3%)', 'L3', 'source', '2026-12-25 01:00:00.079791+00', '2026-12-25 01:00:00.079791+00', '2026-12-25 01:10:00.010846+00', 'ann', '2026-12-25 05:00:00.079791+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('c7e7bec3-c1bc-432d-86a1-c06530a0ac29', 'table', 'late', '2026-12-24', 'sync_late', 'critical', 'critical', 'sales', NULL, 'there was no signal at the deadline, 2026-12-25 01:05', NULL, NULL, '2026-12-25 01:10:00.017579+00', '2026-12-25 01:10:00.017579+00', NULL, NULL, '2026-12-25 05:10:00.017579+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('6a328f2d-2311-476b-9b73-08f235caeaee', 'table', 'queued', '2026-12-24', 'data', 'critical', 'critical', 'sales', NULL, '1 missing against 3 rows at the source (33.3%)', 'L3', 'source', '2026-12-25 01:20:00.028169+00', '2026-12-25 01:20:00.028169+00', NULL, NULL, '2026-12-25 05:20:00.028169+00', NULL, NULL);
INSERT INTO public.incidents VALUES ('e2860b98-9136-4377-906f-4d4ebe7f6baf', 'table', 'fixed', '2026-12-24', 'data', 'critical', 'critical', 'sales', NULL, '1 changed against 3 rows at the source (33.3%)', 'L3', 'source', '2026-12-25 01:00:00.034242+00', '2026-12-25 01:00:00.034242+00', NULL, NULL, NULL, '2026-12-25 01:20:00.03851+00', NULL);
INSERT INTO public.incidents VALUES ('3e33c2a3-a179-4c35-8b6e-2663404768be', 'channel', 'pager', '', 'channel', 'critical', 'critical', NULL, NULL, 'HTTP 503', NULL, NULL, '2026-12-25 01:35:00.018717+00', '2026-12-25 01:40:01.035473+00', NULL, NULL, '2026-12-25 05:35:00.018717+00', NULL, NULL);
INSERT INTO public.metrics VALUES (1, 0, 'rows', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (1, 1, 'distinct_keys', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (1, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (1, 3, 'max_key', NULL, '3', '3', 1);
INSERT INTO public.metrics VALUES (2, 0, 'rows', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (2, 1, 'distinct_keys', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (2, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (2, 3, 'max_key', NULL, '3', '3', 1);
INSERT INTO public.metrics VALUES (2, 4, 'sum:amount', NULL, '60', '60', 0);
INSERT INTO public.metrics VALUES (2, 5, 'nulls:amount', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (2, 6, 'signal_rows', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (3, 0, 'rows', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (3, 1, 'distinct_keys', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (3, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (3, 3, 'max_key', NULL, '3', '3', 1);
INSERT INTO public.metrics VALUES (4, 0, 'rows', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (4, 1, 'distinct_keys', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (4, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (4, 3, 'max_key', NULL, '3', '3', 1);
INSERT INTO public.metrics VALUES (5, 0, 'rows', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (5, 1, 'distinct_keys', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (5, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (5, 3, 'max_key', NULL, '3', '3', 1);
INSERT INTO public.metrics VALUES (6, 0, 'rows', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (6, 1, 'distinct_keys', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (6, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (6, 3, 'max_key', NULL, '3', '3', 1);
INSERT INTO public.metrics VALUES (8, 0, 'rows', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (8, 1, 'distinct_keys', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (8, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (8, 3, 'max_key', NULL, '6', '6', 1);
INSERT INTO public.metrics VALUES (9, 0, 'rows', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (9, 1, 'distinct_keys', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (9, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (9, 3, 'max_key', NULL, '6', '6', 1);
INSERT INTO public.metrics VALUES (10, 0, 'rows', NULL, '4', '3', 0);
INSERT INTO public.metrics VALUES (10, 1, 'distinct_keys', NULL, '4', '3', 0);
INSERT INTO public.metrics VALUES (10, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (10, 3, 'max_key', NULL, '7', '9', 1);
INSERT INTO public.metrics VALUES (10, 4, 'latest:updated_at', NULL, '2026-12-25 00:45:00', '2026-12-24 12:00:00', 1);
INSERT INTO public.metrics VALUES (10, 5, 'sum:amount', NULL, '220', '199', 0);
INSERT INTO public.metrics VALUES (10, 6, 'nulls:amount', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (10, 7, 'sum:amount', '{"shop":"it''s 西"}', '0', '90', 1);
INSERT INTO public.metrics VALUES (10, 8, 'sum:amount', '{"shop":"west"}', '100', '60', 1);
INSERT INTO public.metrics VALUES (10, 9, 'sum:amount', '{"shop":"east"}', '120', '49', 1);
INSERT INTO public.metrics VALUES (11, 0, 'rows', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (11, 1, 'distinct_keys', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (11, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (11, 3, 'max_key', NULL, '6', '6', 1);
INSERT INTO public.metrics VALUES (11, 4, 'sum:amount', NULL, '150', '150', 0);
INSERT INTO public.metrics VALUES (11, 5, 'nulls:amount', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (11, 6, 'signal_rows', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (12, 0, 'rows', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (12, 1, 'distinct_keys', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (12, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (12, 3, 'max_key', NULL, '6', '6', 1);
INSERT INTO public.metrics VALUES (15, 0, 'rows', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (15, 1, 'distinct_keys', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (15, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (15, 3, 'max_key', NULL, '6', '6', 1);
INSERT INTO public.metrics VALUES (17, 0, 'rows', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (17, 1, 'distinct_keys', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (17, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (17, 3, 'max_key', NULL, '6', '6', 1);
INSERT INTO public.metrics VALUES (18, 0, 'rows', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (18, 1, 'distinct_keys', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (18, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (18, 3, 'max_key', NULL, '6', '6', 1);
INSERT INTO public.metrics VALUES (19, 0, 'rows', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (19, 1, 'distinct_keys', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (19, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (19, 3, 'max_key', NULL, '6', '6', 1);
INSERT INTO public.metrics VALUES (23, 0, 'rows', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (23, 1, 'distinct_keys', NULL, '3', '2', 0);
INSERT INTO public.metrics VALUES (23, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (23, 3, 'max_key', NULL, '6', '6', 1);
INSERT INTO public.metrics VALUES (24, 0, 'rows', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (24, 1, 'distinct_keys', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (24, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (24, 3, 'max_key', NULL, '6', '6', 1);
INSERT INTO public.metrics VALUES (25, 0, 'rows', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (25, 1, 'distinct_keys', NULL, '3', '3', 0);
INSERT INTO public.metrics VALUES (25, 2, 'null_keys', NULL, '0', '0', 0);
INSERT INTO public.metrics VALUES (25, 3, 'max_key', NULL, '6', '6', 1);
INSERT INTO public.metrics VALUES (26, 0, 'rows', NULL, '3', '3', 0);
INSERT INTO public.outbox VALUES (2, 'pager', 'eb5d546d-c0e2-4105-99c8-04ef244441fe', 'opened', 'data', 'critical', 'fixed', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"eb5d546d-c0e2-4105-99c8-04ef244441fe","subject":"fixed","partition":"2026-12-23","owner":"sales","text":null,"level":3,"opened_at":1798074000077069,"created_at":1798074000077069,"tables":[{"table":"fixed","partition":"2026-12-23","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":1,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 changed against 3 rows at the source (33.3%)"],"column_rows":{"amount":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-23","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-24T01:00:00.051971Z","started_at":"2026-12-24T01:00:00.053084Z","milliseconds":{"total":6,"source":0,"target":0}}]}', '2026-12-24 01:00:00.077069+00', '11634aa4-02eb-4fab-8c5e-72a453d87ac0', 1, NULL, 'sent', '2026-12-24 01:00:00.093208+00');
INSERT INTO public.outbox VALUES (13, 'team', 'c9ba4393-612c-4048-8cfb-fd94f2cfc7f5', 'opened', 'unreachable', 'critical', 'cold', '{"event":"opened","problem":"unreachable","severity":"critical","previous":"none","incident":"c9ba4393-612c-4048-8cfb-fd94f2cfc7f5","subject":"cold","partition":null,"owner":null,"text":"connection ''cold'': absent.db: unable to open database file; check the path and its permissions","level":0,"opened_at":1798160400082512,"created_at":1798160400082512,"tables":[]}', '2026-12-25 01:00:00.082512+00', 'd2aaaa41-1b41-408f-842d-502cbc56ae8e', 1, NULL, 'sent', '2026-12-25 01:00:00.116869+00');
INSERT INTO public.outbox VALUES (14, 'team', 'da80c3b8-2681-4a29-9a92-a7462d0755f0', 'opened', 'data', 'critical', 'differed_then_error', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"da80c3b8-2681-4a29-9a92-a7462d0755f0","subject":"differed_then_error","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400087329,"created_at":1798160400087329,"tables":[{"table":"differed_then_error","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: differed_then_error","target":"dw: differed_then_error"},"as_of":"2026-12-25T01:00:00.074847Z","started_at":"2026-12-25T01:00:00.076002Z","milliseconds":{"total":3,"source":0,"target":0}}]}', '2026-12-25 01:00:00.087329+00', '91c45fbf-d266-4d17-9f12-79d73f1e08ff', 1, NULL, 'sent', '2026-12-25 01:00:00.118444+00');
INSERT INTO public.outbox VALUES (15, 'team', '9e92ca56-6c53-4731-9fb4-c8a570cc1781', 'opened', 'data', 'critical', 'accepted_unsignalled', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"9e92ca56-6c53-4731-9fb4-c8a570cc1781","subject":"accepted_unsignalled","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400090487,"created_at":1798160400090487,"tables":[{"table":"accepted_unsignalled","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: accepted_unsignalled","target":"dw: accepted_unsignalled"},"as_of":null,"started_at":"2026-12-25T01:00:00.084092Z","milliseconds":{"total":1,"source":0,"target":0}}]}', '2026-12-25 01:00:00.090487+00', '60d064ca-f640-42dc-8f84-3632ce7480f3', 1, NULL, 'sent', '2026-12-25 01:00:00.119982+00');
INSERT INTO public.outbox VALUES (16, 'team', '431fd411-b317-42a5-921d-1bb7848b988c', 'opened', 'data', 'critical', 'acknowledged', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"431fd411-b317-42a5-921d-1bb7848b988c","subject":"acknowledged","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400094384,"created_at":1798160400094384,"tables":[{"table":"acknowledged","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{"shop.acknowledged_0":2,"shop.acknowledged_1":1},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: acknowledged_0 and 1 more shards","target":"dw: acknowledged"},"as_of":"2026-12-25T01:00:00.073209Z","started_at":"2026-12-25T01:00:00.073702Z","milliseconds":{"total":7,"source":2,"target":0}}]}', '2026-12-25 01:00:00.094384+00', '762f7491-427b-47ff-ba1c-42149b058b73', 1, NULL, 'sent', '2026-12-25 01:00:00.121496+00');
INSERT INTO public.outbox VALUES (1, 'team', 'eb5d546d-c0e2-4105-99c8-04ef244441fe', 'opened', 'data', 'critical', 'fixed', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"eb5d546d-c0e2-4105-99c8-04ef244441fe","subject":"fixed","partition":"2026-12-23","owner":"sales","text":null,"level":3,"opened_at":1798074000077069,"created_at":1798074000077069,"tables":[{"table":"fixed","partition":"2026-12-23","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":1,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 changed against 3 rows at the source (33.3%)"],"column_rows":{"amount":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-23","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-24T01:00:00.051971Z","started_at":"2026-12-24T01:00:00.053084Z","milliseconds":{"total":6,"source":0,"target":0}}]}', '2026-12-24 01:00:00.077069+00', '7c49f7cb-8000-4fb8-8460-5db428e2bdfa', 1, NULL, 'sent', '2026-12-24 01:00:00.094702+00');
INSERT INTO public.outbox VALUES (3, 'team', 'eb5d546d-c0e2-4105-99c8-04ef244441fe', 'resolved', 'data', 'critical', 'fixed', '{"event":"resolved","problem":"data","severity":"critical","previous":"none","incident":"eb5d546d-c0e2-4105-99c8-04ef244441fe","subject":"fixed","partition":"2026-12-23","owner":"sales","text":null,"level":3,"opened_at":1798074000077069,"created_at":1798077600021487,"tables":[{"table":"fixed","partition":"2026-12-23","level":"L3","method":"stream","status":"match","severity":"none","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-24T02:00:00.012680Z","started_at":"2026-12-24T02:00:00.013257Z","milliseconds":{"total":2,"source":0,"target":0}}]}', '2026-12-24 02:00:00.021487+00', 'b12aae66-24b3-487c-ae16-86cb1752d065', 1, NULL, 'sent', '2026-12-24 02:00:00.031362+00');
INSERT INTO public.outbox VALUES (10, 'team', '0fe4c429-2cf8-4852-8cf3-1f603c8289e9', 'opened', 'sync_failed', 'critical', 'failed', '{"event":"opened","problem":"sync_failed","severity":"critical","previous":"none","incident":"0fe4c429-2cf8-4852-8cf3-1f603c8289e9","subject":"failed","partition":"2026-12-24","owner":"sales","text":null,"level":0,"opened_at":1798160400067324,"created_at":1798160400067324,"tables":[{"table":"failed","partition":"2026-12-24","level":"L3","method":null,"status":"waiting","severity":"critical","error":"the sync failed","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":null,"started_at":"2026-12-26T11:12:42.418727Z","milliseconds":{"total":0,"source":0,"target":0}}]}', '2026-12-25 01:00:00.067324+00', '60aa6196-f0da-43ab-97ae-607c5e96533f', 1, NULL, 'sent', '2026-12-25 01:00:00.111969+00');
INSERT INTO public.outbox VALUES (11, 'team', '5a03a83a-f99f-4c6a-b259-250e9abdac9c', 'opened', 'error', 'critical', 'accepted_error', '{"event":"opened","problem":"error","severity":"critical","previous":"none","incident":"5a03a83a-f99f-4c6a-b259-250e9abdac9c","subject":"accepted_error","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400069931,"created_at":1798160400069931,"tables":[{"table":"accepted_error","partition":"2026-12-24","level":"L3","method":null,"status":"error","severity":"critical","error":"''shop'' has no table ''accepted_error''; did you mean ''accepted_error_away''?","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":"2026-12-25T01:00:00.046181Z","started_at":"2026-12-25T01:00:00.055050Z","milliseconds":{"total":0,"source":0,"target":0}}]}', '2026-12-25 01:00:00.069931+00', '2919f934-d65f-4c0d-836e-20abd9667dce', 1, NULL, 'sent', '2026-12-25 01:00:00.113385+00');
INSERT INTO public.outbox VALUES (4, 'pager', 'eb5d546d-c0e2-4105-99c8-04ef244441fe', 'resolved', 'data', 'critical', 'fixed', '{"event":"resolved","problem":"data","severity":"critical","previous":"none","incident":"eb5d546d-c0e2-4105-99c8-04ef244441fe","subject":"fixed","partition":"2026-12-23","owner":"sales","text":null,"level":3,"opened_at":1798074000077069,"created_at":1798077600021487,"tables":[{"table":"fixed","partition":"2026-12-23","level":"L3","method":"stream","status":"match","severity":"none","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-24T02:00:00.012680Z","started_at":"2026-12-24T02:00:00.013257Z","milliseconds":{"total":2,"source":0,"target":0}}]}', '2026-12-24 02:00:00.021487+00', 'cfcb8039-b042-4b86-a0b8-5faf43ff2353', 1, NULL, 'sent', '2026-12-24 02:00:00.029489+00');
INSERT INTO public.outbox VALUES (8, 'team', '058800ea-f0ed-4ac5-9b51-11b6644976cf', 'opened', 'data', 'critical', 'accepted', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"058800ea-f0ed-4ac5-9b51-11b6644976cf","subject":"accepted","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400040489,"created_at":1798160400040489,"tables":[{"table":"accepted","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: accepted","target":"dw: accepted"},"as_of":"2026-12-25T01:00:00.014805Z","started_at":"2026-12-25T01:00:00.015700Z","milliseconds":{"total":7,"source":0,"target":0}}]}', '2026-12-25 01:00:00.040489+00', '0ba0b03d-4a91-404b-9482-7a5c074bb60c', 1, NULL, 'sent', '2026-12-25 01:00:00.108296+00');
INSERT INTO public.outbox VALUES (5, 'team', '84571246-c8d2-48fe-99e3-467abd9086bb', 'opened', 'error', 'critical', 'retried', '{"event":"opened","problem":"error","severity":"critical","previous":"none","incident":"84571246-c8d2-48fe-99e3-467abd9086bb","subject":"retried","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400025314,"created_at":1798160400025314,"tables":[{"table":"retried","partition":"2026-12-24","level":"L3","method":null,"status":"error","severity":"critical","error":"''shop'' has no table ''retried''","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":"2026-12-25T01:00:00.015320Z","started_at":"2026-12-25T01:00:00.017203Z","milliseconds":{"total":4,"source":0,"target":0}}]}', '2026-12-25 01:00:00.025314+00', 'a5331729-ff68-410f-8e1c-07c5f0af2dcf', 1, NULL, 'sent', '2026-12-25 01:00:00.102435+00');
INSERT INTO public.outbox VALUES (7, 'pager', 'e2860b98-9136-4377-906f-4d4ebe7f6baf', 'opened', 'data', 'critical', 'fixed', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"e2860b98-9136-4377-906f-4d4ebe7f6baf","subject":"fixed","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400034242,"created_at":1798160400034242,"tables":[{"table":"fixed","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":1,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 changed against 3 rows at the source (33.3%)"],"column_rows":{"amount":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-25T01:00:00.015657Z","started_at":"2026-12-25T01:00:00.016753Z","milliseconds":{"total":6,"source":0,"target":0}}]}', '2026-12-25 01:00:00.034242+00', '2808052d-53a2-413b-9b49-64fb4fd9fb03', 1, NULL, 'sent', '2026-12-25 01:00:00.104289+00');
INSERT INTO public.outbox VALUES (18, 'team', 'c7e7bec3-c1bc-432d-86a1-c06530a0ac29', 'opened', 'sync_late', 'critical', 'late', '{"event":"opened","problem":"sync_late","severity":"critical","previous":"none","incident":"c7e7bec3-c1bc-432d-86a1-c06530a0ac29","subject":"late","partition":"2026-12-24","owner":"sales","text":null,"level":0,"opened_at":1798161000017579,"created_at":1798161000017579,"tables":[{"table":"late","partition":"2026-12-24","level":"L3","method":null,"status":"waiting","severity":"critical","error":"there was no signal at the deadline, 2026-12-25 01:05","rows":{"source":null,"target":null,"missing":null,"extra":null,"changed":null,"in_flight":null},"metrics":[],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":[],"covered":[],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":null,"target":null},"as_of":null,"started_at":"2026-12-26T11:12:42.731671Z","milliseconds":{"total":0,"source":0,"target":0}}]}', '2026-12-25 01:10:00.017579+00', 'da8b65f2-a325-4425-821d-7fd3d0a84e8a', 1, NULL, 'sent', '2026-12-25 01:10:00.027548+00');
INSERT INTO public.outbox VALUES (6, 'team', 'e2860b98-9136-4377-906f-4d4ebe7f6baf', 'opened', 'data', 'critical', 'fixed', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"e2860b98-9136-4377-906f-4d4ebe7f6baf","subject":"fixed","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400034242,"created_at":1798160400034242,"tables":[{"table":"fixed","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":1,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 changed against 3 rows at the source (33.3%)"],"column_rows":{"amount":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-25T01:00:00.015657Z","started_at":"2026-12-25T01:00:00.016753Z","milliseconds":{"total":6,"source":0,"target":0}}]}', '2026-12-25 01:00:00.034242+00', 'f5c096c1-a0d9-4960-aa94-6dde16b57b1d', 1, NULL, 'sent', '2026-12-25 01:00:00.105867+00');
INSERT INTO public.outbox VALUES (17, 'pager', '431fd411-b317-42a5-921d-1bb7848b988c', 'opened', 'data', 'critical', 'acknowledged', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"431fd411-b317-42a5-921d-1bb7848b988c","subject":"acknowledged","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400094384,"created_at":1798160400094384,"tables":[{"table":"acknowledged","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{"shop.acknowledged_0":2,"shop.acknowledged_1":1},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: acknowledged_0 and 1 more shards","target":"dw: acknowledged"},"as_of":"2026-12-25T01:00:00.073209Z","started_at":"2026-12-25T01:00:00.073702Z","milliseconds":{"total":7,"source":2,"target":0}}]}', '2026-12-25 01:00:00.094384+00', '87f87978-8091-49b5-9ad7-921f290e1d35', 1, NULL, 'sent', '2026-12-25 01:00:00.1074+00');
INSERT INTO public.outbox VALUES (9, 'team', '801ad6aa-f658-4d7d-8ea3-15decf08cac6', 'opened', 'data', 'critical', 'differs', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"801ad6aa-f658-4d7d-8ea3-15decf08cac6","subject":"differs","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400052212,"created_at":1798160400052212,"tables":[{"table":"differs","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":4,"target":3,"missing":2,"extra":1,"changed":1,"in_flight":1},"metrics":[{"name":"rows","group":null,"source":"4","target":"3"},{"name":"distinct_keys","group":null,"source":"4","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"},{"name":"sum:amount","group":null,"source":"220","target":"199"},{"name":"nulls:amount","group":null,"source":"0","target":"0"}],"causes":[{"code":"schema_drift","evidence":"the source has columns that have not reached the target: note","next":"add them to the target and to the sync, and reload; or list them in ignore_columns"},{"code":"missed_updates","evidence":"in the one changed row, updated_at is later at the source","next":"make the sync select rows by updated_at, not by when they were created, and reload; if the updates came after the sync, give its signal an as_of"}],"schema":[{"aspect":"column","column":"note","message":"the target has no column note","differs":true,"source":"text","target":null}],"notes":["1 row changed at the source after the sync read it; in flight, and not graded"],"findings":["1 missing, 1 extra, 1 changed against 4 rows at the source (75%)","the target lacks note","the sum of amount is off by 59.5%, over 3 groups"],"column_rows":{"amount":1,"updated_at":1},"examined_rows":1,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":["note"],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: differs","target":"dw: differs"},"as_of":"2026-12-25T00:30:00Z","started_at":"2026-12-25T01:00:00.016177Z","milliseconds":{"total":6,"source":0,"target":1}}]}', '2026-12-25 01:00:00.052212+00', '5ec874b1-6e2e-47ce-b4d6-1449087db2cc', 1, NULL, 'sent', '2026-12-25 01:00:00.110355+00');
INSERT INTO public.outbox VALUES (12, 'team', '86432346-9e28-40e7-84f4-5a9613fefdb7', 'opened', 'data', 'critical', 'differed_then_accepted_error', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"86432346-9e28-40e7-84f4-5a9613fefdb7","subject":"differed_then_accepted_error","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400079791,"created_at":1798160400079791,"tables":[{"table":"differed_then_accepted_error","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: differed_then_accepted_error","target":"dw: differed_then_accepted_error"},"as_of":"2026-12-25T01:00:00.072806Z","started_at":"2026-12-25T01:00:00.073283Z","milliseconds":{"total":2,"source":0,"target":0}}]}', '2026-12-25 01:00:00.079791+00', '3c28739d-0ffd-461d-8271-14aa5a61d41d', 1, NULL, 'sent', '2026-12-25 01:00:00.11501+00');
INSERT INTO public.outbox VALUES (22, 'pager', 'e2860b98-9136-4377-906f-4d4ebe7f6baf', 'resolved', 'data', 'critical', 'fixed', '{"event":"resolved","problem":"data","severity":"critical","previous":"none","incident":"e2860b98-9136-4377-906f-4d4ebe7f6baf","subject":"fixed","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400034242,"created_at":1798161600038510,"tables":[{"table":"fixed","partition":"2026-12-24","level":"L3","method":"stream","status":"match","severity":"none","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-25T01:20:00.013973Z","started_at":"2026-12-25T01:20:00.016139Z","milliseconds":{"total":5,"source":0,"target":0}}]}', '2026-12-25 01:20:00.03851+00', NULL, 0, NULL, NULL, NULL);
INSERT INTO public.outbox VALUES (19, 'team', '6a328f2d-2311-476b-9b73-08f235caeaee', 'opened', 'data', 'critical', 'queued', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"6a328f2d-2311-476b-9b73-08f235caeaee","subject":"queued","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798161600028169,"created_at":1798161600028169,"tables":[{"table":"queued","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: queued","target":"dw: queued"},"as_of":"2026-12-25T01:20:00.013526Z","started_at":"2026-12-25T01:20:00.015529Z","milliseconds":{"total":5,"source":0,"target":0}}]}', '2026-12-25 01:20:00.028169+00', 'd642e461-b038-476f-b6f3-94e248b109b9', 1, NULL, 'sent', '2026-12-25 01:20:00.04873+00');
INSERT INTO public.outbox VALUES (21, 'team', 'e2860b98-9136-4377-906f-4d4ebe7f6baf', 'resolved', 'data', 'critical', 'fixed', '{"event":"resolved","problem":"data","severity":"critical","previous":"none","incident":"e2860b98-9136-4377-906f-4d4ebe7f6baf","subject":"fixed","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798160400034242,"created_at":1798161600038510,"tables":[{"table":"fixed","partition":"2026-12-24","level":"L3","method":"stream","status":"match","severity":"none","error":null,"rows":{"source":3,"target":3,"missing":0,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"3"},{"name":"distinct_keys","group":null,"source":"3","target":"3"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":[],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":null,"coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: fixed","target":"dw: fixed"},"as_of":"2026-12-25T01:20:00.013973Z","started_at":"2026-12-25T01:20:00.016139Z","milliseconds":{"total":5,"source":0,"target":0}}]}', '2026-12-25 01:20:00.03851+00', 'b5491131-d1bd-4eed-9b72-04040808854b', 1, NULL, 'sent', '2026-12-25 01:20:00.051355+00');
INSERT INTO public.outbox VALUES (23, 'team', '3e33c2a3-a179-4c35-8b6e-2663404768be', 'opened', 'channel', 'critical', 'pager', '{"event":"opened","problem":"channel","severity":"critical","previous":"none","incident":"3e33c2a3-a179-4c35-8b6e-2663404768be","subject":"pager","partition":null,"owner":null,"text":"HTTP 503","level":0,"opened_at":1798162500018717,"created_at":1798162500018717,"tables":[]}', '2026-12-25 01:35:00.018717+00', 'b6162b2f-b710-42cb-b553-31ad37be0b26', 1, NULL, 'sent', '2026-12-25 01:35:00.024071+00');
INSERT INTO public.outbox VALUES (20, 'pager', '6a328f2d-2311-476b-9b73-08f235caeaee', 'opened', 'data', 'critical', 'queued', '{"event":"opened","problem":"data","severity":"critical","previous":"none","incident":"6a328f2d-2311-476b-9b73-08f235caeaee","subject":"queued","partition":"2026-12-24","owner":"sales","text":null,"level":3,"opened_at":1798161600028169,"created_at":1798161600028169,"tables":[{"table":"queued","partition":"2026-12-24","level":"L3","method":"stream","status":"differ","severity":"critical","error":null,"rows":{"source":3,"target":2,"missing":1,"extra":0,"changed":0,"in_flight":0},"metrics":[{"name":"rows","group":null,"source":"3","target":"2"},{"name":"distinct_keys","group":null,"source":"3","target":"2"},{"name":"null_keys","group":null,"source":"0","target":"0"}],"causes":[],"schema":[],"notes":[],"findings":["1 missing against 3 rows at the source (33.3%)"],"column_rows":{},"examined_rows":0,"shard_rows":{},"differs_since":"2026-12-24","coverage":{"key":["id"],"covered":["id","dt","shop","amount","updated_at"],"uncovered":[],"ignored":[],"sampled":1.0,"lower_bounds":false},"owner":"sales","configured_level":"L3","unreachable":null,"resumed":false,"relation":{"source":"shop: queued","target":"dw: queued"},"as_of":"2026-12-25T01:20:00.013526Z","started_at":"2026-12-25T01:20:00.015529Z","milliseconds":{"total":5,"source":0,"target":0}}]}', '2026-12-25 01:20:00.028169+00', '7da1a13c-01f4-48d3-a777-1b67e1a27857', 4, 'HTTP 503', NULL, NULL);
INSERT INTO public.partitions VALUES ('matched', '2026-12-23', '2026-12-23', 2, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('accepted_unsignalled', '2026-12-23', '2026-12-23', 4, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('late', '2026-12-23', '2026-12-23', 5, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('revisited', '2026-12-22', '2026-12-22', NULL, 0, 0, NULL, '2026-12-24 01:00:00.051389+00');
INSERT INTO public.partitions VALUES ('fixed', '2026-12-23', '2026-12-23', 6, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('retried', '2026-12-24', '2026-12-24', 7, 0, 1, '2026-12-25 03:00:00.024956+00', NULL);
INSERT INTO public.partitions VALUES ('accepted', '2026-12-24', '2026-12-24', 9, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('differs', '2026-12-24', '2026-12-24', 10, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('matched', '2026-12-24', '2026-12-24', 11, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('silenced', '2026-12-24', '2026-12-24', 12, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('failed', '2026-12-24', '2026-12-24', 13, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('accepted_error', '2026-12-24', '2026-12-24', 14, 0, 1, '2026-12-25 03:00:00.069807+00', NULL);
INSERT INTO public.partitions VALUES ('unreachable', '2026-12-24', '2026-12-24', 16, 0, 1, '2026-12-25 03:00:00.082377+00', NULL);
INSERT INTO public.partitions VALUES ('accepted_unsignalled', '2026-12-24', '2026-12-24', 18, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('acknowledged', '2026-12-24', '2026-12-24', 19, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('differed_then_error', '2026-12-24', '2026-12-24', 20, 0, 1, '2026-12-25 03:10:00.020952+00', NULL);
INSERT INTO public.partitions VALUES ('differed_then_accepted_error', '2026-12-24', '2026-12-24', 21, 0, 1, '2026-12-25 03:10:00.025023+00', NULL);
INSERT INTO public.partitions VALUES ('late', '2026-12-24', '2026-12-24', 22, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('queued', '2026-12-24', '2026-12-24', 23, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('fixed', '2026-12-24', '2026-12-24', 24, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('revisited', '2026-12-23', '2026-12-23', 1, 0, 0, '2026-12-25 01:40:00.026127+00', '2026-12-25 01:40:00.009794+00');
INSERT INTO public.partitions VALUES ('revisited', '2026-12-24', '2026-12-24', 25, 0, 0, NULL, NULL);
INSERT INTO public.partitions VALUES ('shallow', '2026-12-24', '2026-12-24', 26, 1, 0, NULL, NULL);
INSERT INTO public.remarks VALUES (3, 'finding', 0, '1 changed against 3 rows at the source (33.3%)');
INSERT INTO public.remarks VALUES (8, 'finding', 0, '1 changed against 3 rows at the source (33.3%)');
INSERT INTO public.remarks VALUES (9, 'finding', 0, '1 missing against 3 rows at the source (33.3%)');
INSERT INTO public.remarks VALUES (10, 'finding', 0, '1 missing, 1 extra, 1 changed against 4 rows at the source (75%)');
INSERT INTO public.remarks VALUES (10, 'finding', 1, 'the target lacks note');
INSERT INTO public.remarks VALUES (10, 'finding', 2, 'the sum of amount is off by 59.5%, over 3 groups');
INSERT INTO public.remarks VALUES (10, 'note', 0, '1 row changed at the source after the sync read it; in flight, and not graded');
INSERT INTO public.remarks VALUES (12, 'finding', 0, '1 missing against 3 rows at the source (33.3%)');
INSERT INTO public.remarks VALUES (13, 'finding', 0, 'the sync failed');
INSERT INTO public.remarks VALUES (15, 'finding', 0, '1 missing against 3 rows at the source (33.3%)');
INSERT INTO public.remarks VALUES (17, 'finding', 0, '1 missing against 3 rows at the source (33.3%)');
INSERT INTO public.remarks VALUES (18, 'finding', 0, '1 missing against 3 rows at the source (33.3%)');
INSERT INTO public.remarks VALUES (19, 'finding', 0, '1 missing against 3 rows at the source (33.3%)');
INSERT INTO public.remarks VALUES (22, 'finding', 0, 'there was no signal at the deadline, 2026-12-25 01:05');
INSERT INTO public.remarks VALUES (23, 'finding', 0, '1 missing against 3 rows at the source (33.3%)');
INSERT INTO public.runs VALUES ('20261224-010000-849c15', 'tick', 'host', '1.0.0', '2026-12-24 01:00:00.045938+00', '2026-12-24 01:00:00.100466+00', NULL);
INSERT INTO public.runs VALUES ('20261224-020000-50f40f', 'tick', 'host', '1.0.0', '2026-12-24 02:00:00.007584+00', '2026-12-24 02:00:00.032383+00', NULL);
INSERT INTO public.runs VALUES ('20261225-010000-1e1270', 'tick', 'host', '1.0.0', '2026-12-25 01:00:00.00817+00', '2026-12-25 01:00:00.122925+00', NULL);
INSERT INTO public.runs VALUES ('20261225-011000-8fd503', 'run', 'host', '1.0.0', '2026-12-25 01:10:00.009558+00', '2026-12-25 01:10:00.028012+00', NULL);
INSERT INTO public.runs VALUES ('20261225-011000-e1b800', 'tick', 'host', '1.0.0', '2026-12-25 01:10:00.008224+00', '2026-12-25 01:10:00.028991+00', NULL);
INSERT INTO public.runs VALUES ('20261225-012000-2de105', 'tick', 'host', '1.0.0', '2026-12-25 01:20:00.008959+00', '2026-12-25 01:20:00.052723+00', NULL);
INSERT INTO public.runs VALUES ('20261225-014000-3818dc', 'tick', 'host', '1.0.0', '2026-12-25 01:40:00.008489+00', NULL, NULL);
INSERT INTO public.runs VALUES ('20261225-014000-fec966', 'run', 'host', '1.0.0', '2026-12-25 01:40:00.009596+00', '2026-12-25 01:40:00.028044+00', NULL);
INSERT INTO public.schema_findings VALUES (10, 0, 'column', 'note', 'text', NULL, 'the target has no column note', 1);
INSERT INTO public.schema_versions VALUES (1, '2026-12-24 01:00:00.030033+00');
INSERT INTO public.schema_versions VALUES (2, '2026-12-24 01:00:00.03803+00');
INSERT INTO public.schema_versions VALUES (3, '2026-12-24 01:00:00.045326+00');
INSERT INTO public.silences VALUES (1, 'silenced', '', 'being loaded again', 'ann', '2026-12-25 01:00:00.010123+00', '2026-12-25 04:00:00.000633+00');
INSERT INTO public.syncs VALUES ('revisited', '2026-12-23', '48ca9333-ae84-4ad8-b971-dc8c4eaee0df', '2026-12-23', 'success', NULL, '2026-12-24 01:00:00.051389+00', '2026-12-24 01:00:00.051389+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('matched', '2026-12-23', '30760500-dc3f-4f56-a868-48a707686cf3', '2026-12-23', 'success', 3, '2026-12-24 00:30:00+00', '2026-12-24 01:00:00.000573+00', 3600, -10799);
INSERT INTO public.syncs VALUES ('fixed', '2026-12-23', '6f8ee2f6-f069-461f-a13a-aaf95b43941b', '2026-12-23', 'success', NULL, '2026-12-24 01:00:00.051971+00', '2026-12-24 01:00:00.051971+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('late', '2026-12-23', '37b9171e-33cb-4a8c-a420-3cfa90f485d0', '2026-12-23', 'success', NULL, '2026-12-24 01:00:00.051688+00', '2026-12-24 01:00:00.051688+00', 3600, -299);
INSERT INTO public.syncs VALUES ('fixed', '2026-12-23', 'ac528d81-513b-4f55-a6cf-232fab895581', '2026-12-23', 'success', NULL, '2026-12-24 02:00:00.01268+00', '2026-12-24 02:00:00.01268+00', 7200, NULL);
INSERT INTO public.syncs VALUES ('retried', '2026-12-24', 'd2d0a4da-29cb-4358-a549-f814a7bb1325', '2026-12-24', 'success', NULL, '2026-12-25 01:00:00.01532+00', '2026-12-25 01:00:00.01532+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('fixed', '2026-12-24', 'c6c2f631-8090-47e8-aca4-1c6f21d7ac22', '2026-12-24', 'success', NULL, '2026-12-25 01:00:00.015657+00', '2026-12-25 01:00:00.015657+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('accepted', '2026-12-24', '78144595-b8b8-44ea-8d44-3aae5898f481', '2026-12-24', 'success', NULL, '2026-12-25 01:00:00.014805+00', '2026-12-25 01:00:00.014805+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('differs', '2026-12-24', '3f62a2d2-0cd0-4eb2-bd1f-57055ce7f9df', '2026-12-24', 'success', NULL, '2026-12-25 00:30:00+00', '2026-12-25 01:00:00.015084+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('matched', '2026-12-24', '0995015f-24a9-4cb6-ac4f-9a2a3f946903', '2026-12-24', 'success', 3, '2026-12-25 01:00:00.000729+00', '2026-12-25 01:00:00.000729+00', 3600, -10799);
INSERT INTO public.syncs VALUES ('silenced', '2026-12-24', 'd8dac1ae-e380-4afc-b332-b500070f4162', '2026-12-24', 'success', NULL, '2026-12-25 01:00:00.055618+00', '2026-12-25 01:00:00.055618+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('failed', '2026-12-24', 'cb727980-a681-40ea-bf4e-62fa34b3022d', '2026-12-24', 'failed', NULL, '2026-12-25 01:00:00.045664+00', '2026-12-25 01:00:00.045664+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('accepted_error', '2026-12-24', '4515134b-56b7-47bb-a51e-101563c5939a', '2026-12-24', 'success', NULL, '2026-12-25 01:00:00.046181+00', '2026-12-25 01:00:00.046181+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('differed_then_accepted_error', '2026-12-24', '5519c0de-4ed2-4c54-bb80-0217fae13457', '2026-12-24', 'success', NULL, '2026-12-25 01:00:00.072806+00', '2026-12-25 01:00:00.072806+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('unreachable', '2026-12-24', 'dafb56da-25fd-4015-a100-7f5a040dd505', '2026-12-24', 'success', NULL, '2026-12-25 01:00:00.076163+00', '2026-12-25 01:00:00.076163+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('differed_then_error', '2026-12-24', '0bc4c808-1221-4e03-9bb7-1c32dd8b4c87', '2026-12-24', 'success', NULL, '2026-12-25 01:00:00.074847+00', '2026-12-25 01:00:00.074847+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('acknowledged', '2026-12-24', '70271a5f-e571-497c-881f-05ddc5100200', '2026-12-24', 'success', NULL, '2026-12-25 01:00:00.073209+00', '2026-12-25 01:00:00.073209+00', 3600, NULL);
INSERT INTO public.syncs VALUES ('queued', '2026-12-24', '3c8db937-7ae5-4d81-b779-c18cc9269615', '2026-12-24', 'success', NULL, '2026-12-25 01:20:00.013526+00', '2026-12-25 01:20:00.013526+00', 4800, NULL);
INSERT INTO public.syncs VALUES ('fixed', '2026-12-24', 'd010ef19-8d3b-4bca-8922-f883e15aa4b7', '2026-12-24', 'success', NULL, '2026-12-25 01:20:00.013973+00', '2026-12-25 01:20:00.013973+00', 4800, NULL);
INSERT INTO public.syncs VALUES ('revisited', '2026-12-24', '585a6fd1-336f-422c-a336-ff8a28d442ad', '2026-12-24', 'success', NULL, '2026-12-25 01:40:00.009794+00', '2026-12-25 01:40:00.009794+00', 6000, NULL);
INSERT INTO public.syncs VALUES ('shallow', '2026-12-24', '3065dcaf-df02-41d3-aaff-61fec914ce31', '2026-12-24', 'success', NULL, '2026-12-25 01:40:00.00071+00', '2026-12-25 01:40:00.00071+00', 6000, NULL);
INSERT INTO public.watched_tables VALUES ('retried', 1, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('accepted', 1, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('differs', 1, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('matched', 2, '2026-12-24', '2026-12-24');
INSERT INTO public.watched_tables VALUES ('silenced', 1, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('failed', 1, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('accepted_error', 1, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('unreachable', 1, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('accepted_unsignalled', 2, '2026-12-24', '2026-12-25');
INSERT INTO public.watched_tables VALUES ('acknowledged', 1, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('differed_then_error', 2, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('differed_then_accepted_error', 2, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('late', 2, '2026-12-24', '2026-12-25');
INSERT INTO public.watched_tables VALUES ('queued', 1, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('fixed', 4, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('revisited', 2, '2026-12-24', NULL);
INSERT INTO public.watched_tables VALUES ('shallow', 1, '2026-12-24', NULL);
SELECT pg_catalog.setval('public.acceptances_id_seq', 4, true);
SELECT pg_catalog.setval('public.checks_id_seq', 26, true);
SELECT pg_catalog.setval('public.outbox_id_seq', 23, true);
SELECT pg_catalog.setval('public.silences_id_seq', 1, true);
ALTER TABLE ONLY public.acceptances
    ADD CONSTRAINT acceptances_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.breakdowns
    ADD CONSTRAINT breakdowns_pkey PRIMARY KEY (check_id, kind, ordinal);
ALTER TABLE ONLY public.causes
    ADD CONSTRAINT causes_pkey PRIMARY KEY (check_id, ordinal);
ALTER TABLE ONLY public.checks
    ADD CONSTRAINT checks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.chores
    ADD CONSTRAINT chores_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.differences
    ADD CONSTRAINT differences_pkey PRIMARY KEY (check_id, ordinal);
ALTER TABLE ONLY public.failing_channels
    ADD CONSTRAINT failing_channels_pkey PRIMARY KEY (channel);
ALTER TABLE ONLY public.incident_tables
    ADD CONSTRAINT incident_tables_pkey PRIMARY KEY (incident_id, table_id, partition_id);
ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.metrics
    ADD CONSTRAINT metrics_pkey PRIMARY KEY (check_id, ordinal);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.partitions
    ADD CONSTRAINT partitions_pkey PRIMARY KEY (table_id, partition_id);
ALTER TABLE ONLY public.remarks
    ADD CONSTRAINT remarks_pkey PRIMARY KEY (check_id, kind, ordinal);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schema_findings
    ADD CONSTRAINT schema_findings_pkey PRIMARY KEY (check_id, ordinal);
ALTER TABLE ONLY public.schema_versions
    ADD CONSTRAINT schema_versions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.silences
    ADD CONSTRAINT silences_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.syncs
    ADD CONSTRAINT syncs_pkey PRIMARY KEY (table_id, partition_id, sync_id);
ALTER TABLE ONLY public.watched_tables
    ADD CONSTRAINT watched_tables_pkey PRIMARY KEY (table_id);
CREATE INDEX acceptances_by_table ON public.acceptances USING btree (table_id, partition_id);
CREATE INDEX checks_by_age ON public.checks USING btree (values_pruned, started_at);
CREATE INDEX checks_by_day ON public.checks USING btree (day);
CREATE INDEX checks_by_run ON public.checks USING btree (run_id);
CREATE INDEX checks_by_table ON public.checks USING btree (table_id, partition_id);
CREATE INDEX incidents_by_closing ON public.incidents USING btree (closed_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX incidents_by_time ON public.incidents USING btree (opened_at);
CREATE UNIQUE INDEX incidents_open ON public.incidents USING btree (kind, subject, partition_id) WHERE (closed_at IS NULL);
CREATE INDEX incidents_to_review ON public.incidents USING btree (review_at) WHERE (review_at IS NOT NULL);
CREATE INDEX outbox_by_incident ON public.outbox USING btree (incident_id);
CREATE INDEX outbox_finished ON public.outbox USING btree (channel, finished_at) WHERE (finished_at IS NOT NULL);
CREATE INDEX outbox_waiting ON public.outbox USING btree (channel, id) WHERE (finished_at IS NULL);
CREATE INDEX partitions_by_check ON public.partitions USING btree (check_id);
CREATE INDEX partitions_by_day ON public.partitions USING btree (day);
CREATE INDEX partitions_due ON public.partitions USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX runs_by_time ON public.runs USING btree (started_at);
CREATE INDEX runs_to_resume ON public.runs USING btree (resume_key) WHERE (resume_key IS NOT NULL);
CREATE INDEX silences_by_end ON public.silences USING btree (ends_at);
CREATE INDEX syncs_by_day ON public.syncs USING btree (day);
ALTER TABLE ONLY public.breakdowns
    ADD CONSTRAINT breakdowns_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.checks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.causes
    ADD CONSTRAINT causes_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.checks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.checks
    ADD CONSTRAINT checks_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.differences
    ADD CONSTRAINT differences_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.checks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.incident_tables
    ADD CONSTRAINT incident_tables_incident_id_fkey FOREIGN KEY (incident_id) REFERENCES public.incidents(id);
ALTER TABLE ONLY public.metrics
    ADD CONSTRAINT metrics_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.checks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.partitions
    ADD CONSTRAINT partitions_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.checks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.remarks
    ADD CONSTRAINT remarks_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.checks(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.schema_findings
    ADD CONSTRAINT schema_findings_check_id_fkey FOREIGN KEY (check_id) REFERENCES public.checks(id) ON DELETE CASCADE;
