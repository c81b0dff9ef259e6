package snippet

import (
	"strings"
	"testing"
)

// standardCases hold in every dialect.
var standardCases = cases{
	"": {
		``, `;`, `select 1`, `SELECT * FROM t; select count(*), max(a) from t group by b having sum(a) > 1 order by 1 limit 5;`,
		`select last_update, 'drop table t; --', 'it''s' from t -- delete`, `select /* ; drop table t */ 1.5e3, .5`,
		`with recursive n(i) as (select 1 union all select i + 1 from n where i < 5), m as (with k as (select 1) select * from k) select * from n, m`,
		`select sum(a) over (partition by b order by a rows between 2 preceding and current row), rank() over w from t window w as (order by a)`,
		`select case when a in (1, 2) then 'x' else coalesce(b, lower(b)) end, cast(a as decimal(5, 2)) from t where not exists (select 1 from t u where u.a = t.a) and b like 'a\_%'`,
		`select * from t left join (select a from t) u using (a) where a between 1 and 2 and b is not null`,
		`explain select * from t`, `explain delete from t`, `explain update t set a = 1`, `explain insert into t values (1, 'x')`,
		`begin; select 1; commit`, "select a,\r\n  b\r\nfrom t;\r\n", `select a as 数量, '温度' from t`,
	},
	"changes": {
		`insert into t values (1)`, `update t set a = 1 where b = 2`, `create table u (a int)`, `alter table t add b int`, `analyze t`,
		`select 1; insert into t values (1)`, `select my_function(1)`, `select * from t where a = (select f(2))`, `select 1 order by f()`,
		`select max(f(a)) over () from t`, `select max(a) over (order by f()) from t`, `with x as (select f()) select 1`, `explain select f()`,
		`alter table t alter a drop not null`, `grant delete on t to u`, `with x as (select 1) update t set a = 1 where a = 2`,
		"select ran\u212a()",
	},
	"destroys": {
		`drop table t`, `DROP DATABASE d`, `truncate t`, `delete from t where a = 1`, `update t set a = (select 1 where true)`,
		`alter table t drop column a`, `with x as (select 1) delete from t`, `select ';'; /* */ drop table t`, "select 1 -- x\n; drop table t",
	},
	"hidden": {
		`selec 1`, `select from where`, `select 'a`, `select 1 /* a`, "select 1\x01", "select '\xff'", `select 1e1into`, `select 1.e(2)`,
		"select " + strings.Repeat("(values (", 40) + "from" + strings.Repeat("))", 40),
		`execute p`, `begin not atomic select 1`, "select " + strings.Repeat("(", 200) + "1" + strings.Repeat(")", 200),
		"select " + strings.Repeat("not ", 30000) + "1", "select " + strings.Repeat("((select ", 40) + "1" + strings.Repeat(")+1)", 40),
	},
}

var postgresCases = cases{
	"": {
		`show all`, `table t`, `values (1)`, `(select 1) union (select 2)`, `explain (analyze, buffers) select * from t`,
		`select pid, now() - query_start > interval '5 min', pg_blocking_pids(pid), query::text from pg_stat_activity`,
		`select pg_catalog.pg_size_pretty(pg_database_size(current_database())), current_user, version(), extract(epoch from now() at time zone 'utc')`,
		`select percentile_cont(0.5) within group (order by a), count(*) filter (where a > 1), array_agg(a order by a) from t`,
		`select trim(both 'x' from b), substring(b from 1 for 2), position('a' in b), b similar to 'a', b like 'a' escape '!', (array[1])[1: 2] from t`,
		`select e.key, e.value, g.n, h.h from jsonb_each('{}') e, generate_series(1, 2) g(n), unnest(array[1]) h`,
		`select (pg_control_system()).system_identifier, w.size from pg_ls_waldir() w`, `select E'it\'s; drop', $$ ' ; drop $$, $a$ $$ $a$, U&'\0041', x'1f'`,
		`select /* a /* b */ ; drop table t */ 1 as a$$`, `select regexp_replace(b, '\s+', '\1'), '{}'::jsonb ->> 'a' from t`, `select 'C:\'`,
		`set statement_timeout = '5s'; set search_path to public; select 1`, `begin read only; select 1; rollback`,
		`\dt`, `\l+`, `\d+ public.t`, `\du;`, `\dt *.*`, `\conninfo`, "\\x\nselect 1;", `\x \\ select 1`, `select 1 \gx`, "\\c postgres\n\\dn", "\\set ON_ERROR_STOP on\n\\timing",
	},
	"changes": {
		`select * into u from t`, `select * from t for update`, `select * from (select * from t for key share) u`, `copy t to stdout`, `\copy t from x`,
		`with x as (insert into t values (1) returning *) select * from x`, `explain analyze insert into t values (1)`, `explain (analyse) update t set a = 1 where true`,
		`select pg_terminate_backend(1)`, `select nextval('s')`, `select set_config('a', 'b', false)`, `select txid_current()`, `select public.lower('a')`, `select "LOWER"('a')`,
		`select * from pg_reload_conf()`, `select (1).pg_terminate_backend`, `select x.pg_terminate_backend from abs(1) x`, `select abs.pg_cancel_backend from abs(1)`,
		`select "coalesce".pg_cancel_backend from coalesce(1)`, `select x.pg_cancel_backend from abs(1) x where exists (select from abs(1) x(pg_cancel_backend))`,
		`select U&"pg!005freload_conf" uescape '!' ()`, `select U&"pg\005freload_conf"()`, `set role admin`, `set transaction read write`, `commit prepared 'x'`, `vacuum`, `call p()`, `\i x.sql`,
		"select pg_reload_conf \\x\n()",
	},
	"destroys": {
		`with x as (delete from t returning *) select 1`, `explain analyze delete from t`, `select pg_drop_replication_slot('s')`,
		"select 1 -- x\r; drop table t", `select 1 as a$$; drop table t; -- $$`, `select 1 \g` + "\ndrop table t",
	},
	"reads:/etc/shadow": {`select pg_read_file('/etc/shadow')`, `select pg_catalog.pg_read_binary_file($$/etc/shadow$$)`, "select pg_read_file('/etc/'\n'shadow')"},
	"reads":             {`select pg_read_file(b) from t`, `select pg_read_file(E'\x2fetc')`},
	"writes:out":        {`\o out`, `select 1 \g out`},
	"hidden": {
		`\! id`, "\\echo `id`", `\o |id`, `select 1 \g |id`, `select 'drop table t' \gexec`, `select 1 \gset`, `\set x 1`, `select :x`, `select :'x'`, `\echo :x`, `\e`,
		`\dt \! id`, `\c host=example.com`, `\c a b example.com`, `\copy t to program 'id'`, `copy t to program 'id'`, `do $$ begin end $$`, `select query_to_xml('a', true, true, '')`,
		`select '\''; drop table t; --'`, "select E'a'\n'\\''; drop table t; --'", "\\dzz \\\\ select '\ndrop table t; --'", `select E'中\'; drop table t; --'`,
		`explain analyze execute p`, `select 1 \; drop table t`, `select $a$ x`, "select " + strings.Repeat("substring(", 30) + "1" + strings.Repeat(")", 30),
	},
}

var mysqlCases = cases{
	"": {
		`show databases`, `SHOW FULL PROCESSLIST`, `show slave status\G`, `show all slaves status`, `show engine innodb status\G select 1`, `show master logs`,
		`show global status like 'Threads%'`, `show variables where variable_name in ('a', 'b')`, `show grants for 'root'@'localhost'`, `show grants for current_user()`,
		`show create table t`, `describe t`, `desc t`, `explain format=json select 1`, `checksum table t`, `status`, `\s`, `use d; show tables`, "use `d`\nselect 1",
		"select `a`, \"x\", '$5' from `stock-items` # ; drop", `select @@version, @@global.max_connections, @a := 1, 1--1`, `select 1 into @a`, `set @a = 1; select @a`, `set names utf8mb4`,
		`select date_sub(now(), interval 1 day), date '2020-01-01', char(65), group_concat(distinct b order by b separator ','), convert(b using utf8), if(a, 1, 2), sys.format_bytes(1) from t`,
		`select 'it\'s'`, `select /*+ MAX_EXECUTION_TIME(1000) */ a from t force index (i)`, "select\nstatus,\nsource\nfrom (select 1 status, 2 source) u", `select 0x1f, trim(leading 'x' from b) from t`,
	},
	"changes": {
		`select * from t for update`, `select * from t lock in share mode`, `select get_lock('a', 1)`, `select d.lower(1)`, `select next value for s`, `select s.nextval`, `select benchmark(9, 1)`,
		`show tables where f()`, `set global max_connections = 1`, `set @a = 1, global max_connections = 1`, `set @a = 1, sql_log_bin = 0`, `set @a = f()`, `set names gbk`,
		`flush logs`, `kill 1`, `stop slave`, `check table t`, `source x.sql`, `\. x.sql`, `load data infile 'x' into table t`,
	},
	"changes | writes:/tmp/x": {`select 1 into outfile '/tmp/x'`, `select a into dumpfile '/tmp/x' from t`, `select 1 union select 2 into outfile '/tmp/x'`},
	"destroys": {
		`select 1\G drop table t`, `select 1--1; drop table t`, `reset master`, `purge binary logs to 'x'`, `shutdown`, `analyze delete from t`, `explain analyze delete from t`,
		`set statement a = 1 for drop table t`, `create or replace table t (a int)`, "use d\ndrop table t",
	},
	"reads:/etc/shadow": {`select load_file('/etc/shadow')`},
	"reads":             {`select load_file(0x2f)`},
	"hidden": {
		`\! id`, `select 1 \! id`, `system id`, `select 1; system id`, "select 1 from\nsystem id", `pager id`, `tee x`, `delimiter x`, `connect d example.com`, `\C gbk`,
		`select 1 /*! into outfile 'x' */`, `select 1 /*M!100000 , f() */`, `select /*+ \! id */ 1`, `select /* /* */ 1`, "use d /*\ndrop table t; */", "select 1 as\ngo\n",
		`select '\'; drop table t; -- '`, `select "\"; drop table t; -- "`, "select 1 `\\`; drop table t; -- `", `select '中\'; drop table t; -- '`, `do f()`,
		"select " + strings.Repeat("interval 1 + ", 30) + "1",
	},
}

var sqliteCases = cases{
	"": {
		`.tables`, `.schema t`, `.dump`, ".headers on\n.mode column\nselect 1;", ".separator '|'\n# note\nselect 1", `pragma table_info(t)`, `PRAGMA integrity_check`,
		`pragma main.journal_mode`, `select * from pragma_table_info('t')`, "select [a], `b` as \"c;\", 'C:\\' from t", `explain query plan select * from t`,
		`select datetime(a, 'unixepoch'), j.value from t, json_each('[1]') j`, "select a\n/ 2 from t",
	},
	"changes": {
		`pragma journal_mode = wal`, `pragma user_version(3)`, `pragma wal_checkpoint`, `pragma optimize`, `explain pragma page_size = 512`, `select * from pragma_optimize`,
		`select 1 in 'pragma_optimize'`, `vacuum into 'x'`, `attach 'x' as x`, `begin exclusive; reindex`, `.read x.sql`, `.import x.csv t`, `select fts3_tokenizer('a')`,
	},
	"destroys":             {`.restore x`, `select '\'; drop table t; --'`, `select 1 /* /* */; drop table t; -- */`},
	"reads:/etc/shadow":    {`select readfile('/etc/shadow')`, `select "READFILE"('/etc/shadow')`},
	"writes:out | changes": {`select writefile('out', 'x')`},
	"writes:out":           {`.output out`, `.once out`, `.backup 'out'`},
	"hidden": {
		`.shell id`, `.sh id`, `.system id`, "select 1;\n.shell id", `.output |id`, `.once -e`, `.read '|id'`, `.load x`, `.open x`, `.excel`, `select load_extension('x')`, `select edit('a', 'id')`,
		"select * from\ngo\n.shell x", "select 1 from\ngo\nvacuum", `select $a('); drop table t; --')`, `select * from fsdir where path = '/root'`, ".print '\nselect 1",
	},
}

func TestSQL(t *testing.T) {
	t.Parallel()
	postgresCases.check(t, "postgres")
	mysqlCases.check(t, "mysql")
	sqliteCases.check(t, "sqlite")
	for _, language := range []string{"postgres", "mysql", "sqlite"} {
		standardCases.check(t, language)
		cases{"": {"select 1 where 1 in (" + strings.Repeat("1, 'a', ", 15000) + "1)"}}.check(t, language)
	}
}

func TestExamineQueryAcceptsOneStatementOnly(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ language, text, want string }{
		{"postgres", "select ';'; -- done", ""},
		{"mysql", "show tables;", ""},
		{"sqlite", "pragma table_info(t)", ""},
		{"sqlite", "delete from t", "destroys"},
		{"postgres", "", "hidden"},
		{"postgres", "select 1; select 2", "hidden"},
		{"postgres", `select '\''; select 2; --'`, "hidden"},
		{"postgres", "commit", "hidden"},
		{"postgres", "set statement_timeout = 0", "hidden"},
		{"postgres", `select 1 \gx`, "hidden"},
		{"mysql", "use d\nselect 1", "hidden"},
		{"sqlite", ".mode csv\nselect 1", "hidden"},
		{"awk", "1", "hidden"},
	} {
		if got := summary(ExamineQuery(c.language, c.text)); got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.language, c.text, got, c.want)
		}
	}
}

// A parser that accepted a clause and left it out of its tree would hide a call.
func TestCallIsFoundInEveryClause(t *testing.T) {
	t.Parallel()
	for _, query := range []string{
		`select distinct on (?) 1`, `select 1 from t join u on ?`, `select 1 from t group by ? having ?`, `select 1 from t group by rollup (?)`, `select 1 limit ? offset ?`,
		`select count(*) filter (where ?)`, `select sum(a) over (partition by ? order by ? rows between ? preceding and ? following)`, `select 1 window w as (order by ?)`,
		`select group_concat(a order by ?)`, `select mode() within group (order by ?)`, `select lag(?, ?, ?) over ()`, `select case ? when ? then ? else ? end`,
		`select ? between ? and ?, ? in (?), ? like ? escape ?`, `select cast(? as char), ? collate x, -?, not ?, ? is null`, `select (?, ?) = (1, 2)`, `values (?)`, `values row(?)`,
		`(select ?) union (select ? order by ?) order by ?`, `select 1 union select 2 limit ?`, `select * from t tablesample system (?) repeatable (?)`, `select (array[?])[?]`,
		`select * from json_table(?, '$' columns (a int path '$' default ? on empty)) j`, `select json_value(?, '$' default ? on error)`, `select json_object('a' value ?)`,
		`select match (a) against (?)`, `select a + interval ? day, extract(day from ?), trim(? from ?), substring(? from ? for ?), position(? in ?)`, `select convert(? using utf8), char(?)`,
		`select @a := ?`, `show tables where ?`, `show tables like ?`, `show columns from t where ?`, `select * from t, lateral (select ?) u`, `select * from t as of timestamp ?`,
		`select xmlelement(name a, xmlattributes(? as b), ?)`, `select * from xmltable('a' passing ? columns b int default ?)`, `select * from json_each(?)`,
		`explain insert into t values (?) on duplicate key update a = ?`, `explain insert into t values (1) on conflict (a) do update set a = ? returning ?`,
	} {
		parts := strings.Split(query, "?")
		for i := 1; i < len(parts); i++ {
			text := strings.Join(parts[:i], "1") + "f()" + strings.Join(parts[i:], "1")
			for _, language := range []string{"postgres", "mysql", "sqlite"} {
				if len(Examine(language, text)) == 0 {
					t.Errorf("%s %q passes as a read", language, text)
				}
			}
		}
	}
}
