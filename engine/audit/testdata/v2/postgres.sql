-- From pg_dump --inserts --no-owner, less its settings and the schema's name.
CREATE FUNCTION locked_head() RETURNS text
    LANGUAGE plpgsql
    AS $$ BEGIN
			PERFORM pg_advisory_xact_lock(31647739056321134);
			RETURN COALESCE((SELECT hash FROM records ORDER BY seq DESC LIMIT 1), '');
		END $$;
CREATE TABLE claims (
    id text NOT NULL,
    call text NOT NULL,
    runner text NOT NULL,
    listener text NOT NULL,
    beats bigint NOT NULL,
    expires bigint NOT NULL,
    result bytea
);
CREATE TABLE jobs (
    id text NOT NULL,
    server text NOT NULL,
    owner text NOT NULL,
    lease bigint NOT NULL,
    ended bigint NOT NULL,
    stop bigint NOT NULL,
    expires bigint NOT NULL,
    body text NOT NULL,
    account bytea
);
CREATE TABLE locks (
    id text NOT NULL,
    expires bigint NOT NULL,
    body text NOT NULL
);
CREATE TABLE notes (
    id text NOT NULL,
    owner text NOT NULL,
    expires bigint NOT NULL,
    body bytea NOT NULL
);
CREATE TABLE postern_format (
    version integer NOT NULL
);
CREATE TABLE records (
    seq bigint NOT NULL,
    "time" bigint NOT NULL,
    total bigint NOT NULL,
    kind text NOT NULL,
    hash text NOT NULL,
    body text NOT NULL
);
CREATE TABLE requests (
    id text NOT NULL,
    binding text NOT NULL,
    caller text NOT NULL,
    state text NOT NULL,
    approver text NOT NULL,
    expires bigint NOT NULL,
    size bigint NOT NULL,
    body text NOT NULL
);
INSERT INTO claims VALUES ('claim', 'call', 'replica', '', 0, 1798765200000000, NULL);
INSERT INTO jobs VALUES ('j4f7qzk2ma', 'web-1', 'a24a7f55f278dd49fb1f99c5507800cb198a5bfe10fe2126cd0b25672152b0da', 0, 0, 0, 1798765200000000, '{"id":"j4f7qzk2ma","server":"web-1","owner":"u-1","caller":"deployer","label":"make all","started":"2027-01-01T00:00:00Z"}', NULL);
INSERT INTO locks VALUES ('w2c5n7rd', 9223372036854775807, '{"id":"w2c5n7rd","user":"contractor","by":"deployer"}');
INSERT INTO notes VALUES ('3f3af1ecebbd1410ab417ec0d27bbfcb5d340e177ae159b59fc8626c2dfd9175', '', 1798765200000000, '\x00ff');
INSERT INTO postern_format VALUES (2);
INSERT INTO records VALUES (2, 1798761600000000, 695, 'decision', 'b802732132d04b98550babc27f6234b1f5db3881a803d1cbf50a656977e31cda', '{"time":"2027-01-01T00:00:00Z","call":"MJ3KQ7XA","caller":"deployer","subject":"u-1","tool":"exec","summary":"rm -rf build","decision":{"arguments":{"command":"rm -rf build"},"judged":{"tool":"exec","command":"rm -rf build","user":{"subject":"u-1","name":"deployer","groups":["ops"],"signed_in":"2027-01-01T00:00:00Z"}},"revision":"0123456789abcdef","verdicts":[{"server":"web-1","verdict":"ask","effect":"destructive","rules":["ask-before"]}]}}');
INSERT INTO records VALUES (3, 1798761600000000, 1008, 'outcome', '050b75cbf24fbe6b7874bd5dbb18ea4fd617c21417649cd714c0c2ffdc5d31f3', '{"time":"2027-01-01T00:00:00Z","call":"MJ3KQ7XA","caller":"deployer","subject":"u-1","tool":"exec","summary":"rm -rf build","outcomes":[{"server":"web-1","status":"needs_approval","exit_code":-1,"duration_ms":0}]}');
INSERT INTO records VALUES (4, 1798761600000000, 1299, 'approval', '1f8b9af44779f6f057f23513dd6b99c9d5a3210faf68f01ed345ab3c01a5f786', '{"time":"2027-01-01T00:00:00Z","call":"MJ3KQ7XA","caller":"deployer","subject":"u-1","tool":"exec","summary":"rm -rf build","approval":{"id":"k3x7q2mb","event":"pending","servers":["web-1"]}}');
INSERT INTO records VALUES (5, 1798761600000000, 1511, 'lock', 'fa2dd0ba1938ddf366954ab95d2d8ef50ed2f26158281474803b132d0e0ded26', '{"time":"2027-01-01T00:00:00Z","caller":"deployer","lock":{"id":"w2c5n7rd","user":"contractor","by":"deployer"}}');
INSERT INTO records VALUES (6, 1798761600000000, 1743, 'checkpoint', '045d399546bd2343c0efdca030613008c32ac15936cb9a81383e99e930128c0d', '{"time":"2027-01-01T00:00:00Z","checkpoint":{"through":1,"hash":"1c4a324779c12d882dec46e363340702a5c29f0c15ad2fccbfe2125e39c586da"}}');
INSERT INTO requests VALUES ('k3x7q2mb', 'binding', 'deployer', 'pending', '', 1798765200000000, 225, '{"call":"MJ3KQ7XA","caller":"deployer","tool":"exec","summary":"rm -rf build","servers":["web-1"],"asked":"2027-01-01T00:00:00Z","lifetime":3600000000000,"prompt":"Run rm -rf build?","grants":null,"done":null,"subject":"u-1"}');
ALTER TABLE ONLY claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (id);
ALTER TABLE ONLY jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id, server);
ALTER TABLE ONLY locks
    ADD CONSTRAINT locks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY records
    ADD CONSTRAINT records_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY requests
    ADD CONSTRAINT requests_binding_key UNIQUE (binding);
ALTER TABLE ONLY requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (id);
CREATE INDEX claims_by_call ON claims USING btree (call);
CREATE INDEX claims_by_expiry ON claims USING btree (expires);
CREATE INDEX claims_by_runner ON claims USING btree (runner);
CREATE INDEX jobs_by_owner ON jobs USING btree (owner, server);
CREATE INDEX notes_by_expiry ON notes USING btree (expires);
