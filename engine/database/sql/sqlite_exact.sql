-- The shell ends a text at its first NUL. This writes a query that gives the rows of the view {mark}, with such a text
-- as the mark followed by JSON. The OFFSET has each value computed only once. A view numbers a repeated name, as id:1.
-- The LIMIT shortens a sort. It is hidden from the planner, so that every page has the same plan, and ties the same order.
-- The shell will drop a carriage return from the end of each line.
WITH named AS (SELECT cid, name, rtrim(name, '0123456789') AS stem
	FROM (SELECT cid, replace(name, char(13, 10), char(13, 13, 10)) AS name FROM pragma_table_info('{mark}')))
SELECT printf('WITH "rows {mark}"(%s) AS (SELECT * FROM "{mark}" LIMIT (SELECT {limit}) OFFSET 0) SELECT %s FROM "rows {mark}"',
	group_concat('c' || cid),
	group_concat(printf('iif(typeof(c%d) = ''text'' AND instr(c%d, char(0)), ''{mark}'' || json_quote(c%d), c%d) AS "%w"', cid, cid, cid, cid,
		iif(lower(stem) IN (SELECT lower(name) || ':' FROM named), substr(stem, 1, length(stem) - 1), name))))
FROM named
