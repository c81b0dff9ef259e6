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
INSERT INTO jobs VALUES ('j4f7qzk2ma', 'web-1', 'a24a7f55f278dd49fb1f99c5507800cb198a5bfe10fe2126cd0b25672152b0da', 0, 0, 0, 1798765200000000, '{"id":"j4f7qzk2ma","server":"web-1","owner":"u-1","caller":"ann","label":"make all","started":"2027-01-01T00:00:00Z"}', NULL);
INSERT INTO locks VALUES ('w2c5n7rd', 9223372036854775807, '{"id":"w2c5n7rd","user":"bob","by":"ann"}');
INSERT INTO notes VALUES ('3f3af1ecebbd1410ab417ec0d27bbfcb5d340e177ae159b59fc8626c2dfd9175', '', 1798765200000000, '\x00ff');
INSERT INTO postern_format VALUES (2);
INSERT INTO records VALUES (2, 1798761600000000, 685, 'decision', '6ab65eb11950113ffe7bb83ab7dfef85c122d574fee77c08b76de03a8aa15140', '{"time":"2027-01-01T00:00:00Z","call":"MJ3KQ7XA","caller":"ann","subject":"u-1","tool":"exec","summary":"rm -rf build","decision":{"arguments":{"command":"rm -rf build"},"judged":{"tool":"exec","command":"rm -rf build","user":{"subject":"u-1","name":"ann","groups":["ops"],"signed_in":"2027-01-01T00:00:00Z"}},"revision":"0123456789abcdef","verdicts":[{"server":"web-1","verdict":"ask","effect":"destructive","rules":["ask-before"]}]}}');
INSERT INTO records VALUES (3, 1798761600000000, 993, 'outcome', '1e22009d02c9fec12133aac1d752a4e0bc1e7a522b1d050f281bd446f12b9258', '{"time":"2027-01-01T00:00:00Z","call":"MJ3KQ7XA","caller":"ann","subject":"u-1","tool":"exec","summary":"rm -rf build","outcomes":[{"server":"web-1","status":"needs_approval","exit_code":-1,"duration_ms":0}]}');
INSERT INTO records VALUES (4, 1798761600000000, 1279, 'approval', 'eb062d784d36722e84bcd5aa39260c2b9f48c075dd850924eb139180785b2c3d', '{"time":"2027-01-01T00:00:00Z","call":"MJ3KQ7XA","caller":"ann","subject":"u-1","tool":"exec","summary":"rm -rf build","approval":{"id":"k3x7q2mb","event":"pending","servers":["web-1"]}}');
INSERT INTO records VALUES (5, 1798761600000000, 1474, 'lock', '075e4f94783de1c18b89a3a845299a8dde5deacdca87ae53f4c3ac6005e147ea', '{"time":"2027-01-01T00:00:00Z","caller":"ann","lock":{"id":"w2c5n7rd","user":"bob","by":"ann"}}');
INSERT INTO records VALUES (6, 1798761600000000, 1706, 'checkpoint', 'a214fae2deeb5249d3770893fb6ca361cd1bbe130f8b138c6e500ee1908e709e', '{"time":"2027-01-01T00:00:00Z","checkpoint":{"through":1,"hash":"1c4a324779c12d882dec46e363340702a5c29f0c15ad2fccbfe2125e39c586da"}}');
INSERT INTO requests VALUES ('k3x7q2mb', 'binding', 'ann', 'pending', '', 1798765200000000, 220, '{"call":"MJ3KQ7XA","caller":"ann","tool":"exec","summary":"rm -rf build","servers":["web-1"],"asked":"2027-01-01T00:00:00Z","lifetime":3600000000000,"prompt":"Run rm -rf build?","grants":null,"done":null,"subject":"u-1"}');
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
