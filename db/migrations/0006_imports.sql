CREATE TABLE `imports` (
	`study_id` integer PRIMARY KEY NOT NULL,
	`revision` integer NOT NULL,
	`fingerprint` text NOT NULL,
	`report` text NOT NULL,
	FOREIGN KEY (`study_id`) REFERENCES `studies`(`id`) ON UPDATE no action ON DELETE cascade
);
