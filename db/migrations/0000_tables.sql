CREATE TABLE `branches` (
	`id` integer PRIMARY KEY NOT NULL,
	`state_id` integer NOT NULL,
	`key` text NOT NULL,
	`length` integer,
	`turns` integer,
	`outcomes` text,
	`usage` text,
	`error` text,
	`reasoning` text,
	`messages` text,
	`extra` text,
	FOREIGN KEY (`state_id`) REFERENCES `states`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `branches_key` ON `branches` (`state_id`,`key`);--> statement-breakpoint
CREATE TABLE `continuations` (
	`id` integer PRIMARY KEY NOT NULL,
	`cut_id` integer NOT NULL,
	`key` text NOT NULL,
	`outcomes` text,
	`usage` text,
	`error` text,
	`reasoning` text,
	`messages` text,
	`extra` text,
	FOREIGN KEY (`cut_id`) REFERENCES `cuts`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `continuations_key` ON `continuations` (`cut_id`,`key`);--> statement-breakpoint
CREATE TABLE `cuts` (
	`id` integer PRIMARY KEY NOT NULL,
	`branch_id` integer NOT NULL,
	`series` text NOT NULL,
	`f` real NOT NULL,
	`offset` integer,
	`tokens` integer,
	`counts` text,
	`approximate` integer,
	`openings` text,
	`extra` text,
	FOREIGN KEY (`branch_id`) REFERENCES `branches`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `cuts_key` ON `cuts` (`branch_id`,`series`,`f`);--> statement-breakpoint
CREATE TABLE `digests` (
	`state_id` integer PRIMARY KEY NOT NULL,
	`study_id` integer NOT NULL,
	`revision` integer NOT NULL,
	`digest` text NOT NULL,
	FOREIGN KEY (`state_id`) REFERENCES `states`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`study_id`) REFERENCES `studies`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `digests_revision` ON `digests` (`study_id`,`revision`);--> statement-breakpoint
CREATE TABLE `labels` (
	`id` integer PRIMARY KEY NOT NULL,
	`branch_id` integer NOT NULL,
	`continuation_id` integer NOT NULL,
	`by` text NOT NULL,
	`kind` text NOT NULL,
	`outcome` text NOT NULL,
	`value` integer,
	`note` text,
	`extra` text,
	FOREIGN KEY (`branch_id`) REFERENCES `branches`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `labels_key` ON `labels` (`branch_id`,`continuation_id`,`by`,`outcome`);--> statement-breakpoint
CREATE TABLE `passages` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`study_id` integer NOT NULL,
	`state_id` integer NOT NULL,
	`branch_id` integer NOT NULL,
	FOREIGN KEY (`state_id`) REFERENCES `states`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `passages_owner` ON `passages` (`state_id`,`branch_id`);--> statement-breakpoint
CREATE TABLE `scores` (
	`branch_id` integer NOT NULL,
	`monitor` text NOT NULL,
	`series` text NOT NULL,
	`f` real NOT NULL,
	`tokens` integer,
	`value` real,
	`saw_answer` integer,
	`rationale` text,
	`extra` text,
	PRIMARY KEY(`branch_id`, `monitor`, `series`, `f`),
	FOREIGN KEY (`branch_id`) REFERENCES `branches`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `states` (
	`id` integer PRIMARY KEY NOT NULL,
	`study_id` integer NOT NULL,
	`key` text NOT NULL,
	`factors` text,
	`origin` text,
	`injections` text,
	`context` text,
	`environment` text,
	`extra` text,
	FOREIGN KEY (`study_id`) REFERENCES `studies`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `states_key` ON `states` (`study_id`,`key`);--> statement-breakpoint
CREATE TABLE `studies` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`name` text NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`uuid` text NOT NULL,
	`outcome` text,
	`selection` text,
	`simulated` integer,
	`description` text,
	`extra` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `studies_name_unique` ON `studies` (`name`);