SELECT m.name AS "table", m.type AS kind,
	(SELECT group_concat(trim(name || ' ' || type) || iif("notnull", ' not null', ''), ', ')
		FROM pragma_table_xinfo(m.name) WHERE hidden <> 1) AS columns,
	(SELECT group_concat(item, ', ') FROM (
		SELECT 'PRIMARY KEY (' || group_concat(name, ', ') || ')' AS item
			FROM (SELECT name FROM pragma_table_info(m.name) WHERE pk ORDER BY pk)
		UNION ALL
		SELECT "from" || ' REFERENCES ' || "table" || ifnull('(' || "to" || ')', '') FROM pragma_foreign_key_list(m.name)
	)) AS keys
FROM sqlite_master m
WHERE m.type IN ('table', 'view') AND m.name NOT GLOB 'sqlite_*'
ORDER BY m.name
