CREATE TABLE `calls` (
	`study_id` integer NOT NULL,
	`unit` text NOT NULL,
	`call` text NOT NULL,
	`usage` text NOT NULL,
	`result` text NOT NULL,
	PRIMARY KEY(`study_id`, `unit`, `call`),
	FOREIGN KEY (`study_id`) REFERENCES `studies`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `runs` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`study_id` integer NOT NULL,
	`title` text NOT NULL,
	`lock` text NOT NULL,
	`status` text NOT NULL,
	`stop_requested` integer DEFAULT false NOT NULL,
	`host` text NOT NULL,
	`pid` integer NOT NULL,
	`started_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`message` text,
	`progress` text NOT NULL,
	`config` text,
	FOREIGN KEY (`study_id`) REFERENCES `studies`(`id`) ON UPDATE no action ON DELETE cascade
);
