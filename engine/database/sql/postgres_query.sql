-- psql's input. The statement is in it only as hex, so psql finds no command or variable there.
\set ON_ERROR_STOP on
\set SHOW_CONTEXT never
\pset format unaligned
\pset footer off
\pset fieldsep_zero
\pset recordsep '\n{mark}\n'
\pset null '-{mark}'
BEGIN READ ONLY;
SET LOCAL statement_timeout = '{seconds}s';
-- In UTF8, psql drops characters such as U+10FFFF. SQL_ASCII passes the server's bytes as they are.
SELECT CASE WHEN getdatabaseencoding() IN ('UTF8', 'SQL_ASCII') THEN 'SQL_ASCII' ELSE 'UTF8' END AS unchanged \gset
SET LOCAL client_encoding = :'unchanged';
SET LOCAL cursor_tuple_fraction = 1;
DO $$
DECLARE
	source text := convert_from(decode('{hex}', 'hex'), 'UTF8');
	result refcursor := 'postern';
	plan text := '';
	called text;
BEGIN
	-- Only a single statement that returns rows can be a cursor. It does not run until it is fetched.
	OPEN result NO SCROLL FOR EXECUTE source;
	-- A read-only transaction lets these functions act. The plan shows them even inside a view.
	BEGIN
		EXECUTE 'EXPLAIN (VERBOSE, FORMAT JSON) ' || source INTO plan;
	EXCEPTION WHEN syntax_error THEN
		-- SHOW and EXPLAIN have no plan.
	END;
	called := substring(lower(regexp_replace(plan, '''[^'']*''', '', 'g') || regexp_replace(source, '''[^'']*''', '', 'g')) FROM
		'[[:<:]]((?:pg_(?:read_|ls_dir|stat_file|file_|terminate_|cancel_|reload_|rotate_|promote|switch_|create_|drop_|copy_'
		'|advisory_|try_advisory_|logical_|replication_slot_advance|replication_origin_(?:create|drop|advance)|stat_reset'
		'|stat_statements_reset|backup_|start_backup|stop_backup|wal_replay_|log_|import_)'
		'|lo_(?:import|export|unlink|creat|put|from_bytea)|dblink|set_config|query_to_xml|ts_stat|ts_rewrite)[a-z_]*)"? *[(]');
	IF called IS NOT NULL THEN
		RAISE 'the query calls %, which does more than read the database; use exec for that', called;
	END IF;
END
$$;
MOVE FORWARD {skip} IN postern;
\set skipped :ROW_COUNT
FETCH FORWARD {page} FROM postern;
\set fetched :ROW_COUNT
MOVE FORWARD {rest} IN postern;
\echo {mark} :skipped :fetched :ROW_COUNT
ROLLBACK;
