-- The client's input. The statement is in it only as hex, so the client finds no command or delimiter there.
-- MariaDB and MySQL each pass over the other's time limit. The client ignores a broken pipe, so the server ends the count.
SET SESSION group_concat_max_len = 16777216, sql_select_limit = {most}
	/*M!100101 , max_statement_time = {seconds} */ /*!50708 , max_execution_time = {seconds}000 */;
SET SESSION TRANSACTION READ ONLY;
START TRANSACTION READ ONLY;
SET @postern = CONVERT(X'{hex}' USING utf8mb4);
-- Only a single statement can be prepared.
PREPARE postern FROM @postern;
EXECUTE postern;
ROLLBACK;
