SELECT IF(DATABASE() IS NULL, CONCAT(t.table_schema, '.', t.table_name), t.table_name) AS `table`,
	IF(t.table_type = 'VIEW', 'view', 'table') AS kind, c.list AS `columns`,
	NULLIF(CONCAT_WS(', ', k.own, k.others), '') AS `keys`
FROM information_schema.tables t
LEFT JOIN (
	SELECT CAST(table_schema AS BINARY) AS s, CAST(table_name AS BINARY) AS n, GROUP_CONCAT(column_name, ' ', column_type,
		IF(is_nullable = 'NO', ' not null', '') ORDER BY ordinal_position SEPARATOR ', ') AS list
	FROM information_schema.columns WHERE table_schema = IFNULL(DATABASE(), table_schema) GROUP BY s, n
) c ON c.s = CAST(t.table_schema AS BINARY) AND c.n = CAST(t.table_name AS BINARY)
LEFT JOIN (
	SELECT CAST(table_schema AS BINARY) AS s, CAST(table_name AS BINARY) AS n,
		CONCAT('PRIMARY KEY (', GROUP_CONCAT(IF(constraint_name = 'PRIMARY', column_name, NULL)
			ORDER BY ordinal_position SEPARATOR ', '), ')') AS own,
		GROUP_CONCAT(column_name, ' REFERENCES ', referenced_table_name, '(', referenced_column_name, ')'
			ORDER BY constraint_name, ordinal_position SEPARATOR ', ') AS others
	FROM information_schema.key_column_usage WHERE table_schema = IFNULL(DATABASE(), table_schema) GROUP BY s, n
) k ON k.s = c.s AND k.n = c.n
WHERE t.table_schema = DATABASE()
	OR DATABASE() IS NULL AND t.table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
ORDER BY t.table_schema, t.table_name
