CREATE VIRTUAL TABLE `search` USING fts5(text, content='', contentless_delete=1, tokenize='unicode61 remove_diacritics 2');
--> statement-breakpoint
CREATE TRIGGER `passages_delete` AFTER DELETE ON `passages` BEGIN
	DELETE FROM `search` WHERE rowid = old.id;
END;
