DELETE FROM `digests`;--> statement-breakpoint
ALTER TABLE `digests` ADD `shapes` text NOT NULL;--> statement-breakpoint
ALTER TABLE `digests` ADD `numbers` blob NOT NULL;