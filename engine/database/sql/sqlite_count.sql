-- Counts the rows of the view {mark}. In a join, SQLite leaves out the view's ORDER BY.
SELECT count(*) FROM (SELECT 1 FROM "{mark}" CROSS JOIN (SELECT 1) LIMIT {most})
