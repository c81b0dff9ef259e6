-- Writes a query for each table, which gives the table's name if any of its text holds a NUL.
SELECT printf('SELECT %Q FROM "%w" WHERE CASE %s END LIMIT 1;', m.name, m.name,
	group_concat(printf('WHEN typeof("%w") = ''text'' AND instr("%w", char(0)) THEN 1', c.name, c.name), ' '))
FROM (SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 LIMIT -1) m, pragma_table_info(m.name) c
GROUP BY m.name;
