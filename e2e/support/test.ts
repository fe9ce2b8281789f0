import { test as base, expect } from "@playwright/test";
import { type Forkpoint, startForkpoint } from "./forkpoint";

export { expectAccessible } from "./expect-accessible";
export { expect };

type Faults = {
  /** Accepts faults that the test provokes, such as the browser's report of a 404. */
  allow: (pattern: RegExp) => void;
  seen: string[];
};

/**
 * Playwright's `test`, with `page.goto("/")` leading to a dashboard that holds the study "simulation". A test fails on any console
 * error, uncaught error or request to another origin. The tests of a worker share one database, so a test that
 * changes a study imports its own.
 */
export const test = base.extend<{ faults: Faults }, { forkpoint: Forkpoint }>({
  forkpoint: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const forkpoint = await startForkpoint();
      await use(forkpoint);
      await forkpoint.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],

  baseURL: ({ forkpoint }, use) => use(forkpoint.url),

  faults: [
    async ({ context, baseURL }, use) => {
      const seen: string[] = [];
      const allowed: RegExp[] = [];
      context.on("console", (message) => {
        if (message.type() === "error") seen.push(`console error: ${message.text()} (${message.location().url})`);
      });
      context.on("weberror", (error) => seen.push(`uncaught error: ${error.error().message}`));
      await context.route(
        (url) => url.origin !== baseURL,
        (route) => {
          seen.push(`request to another origin: ${route.request().url()}`);
          return route.abort();
        },
      );
      await use({ seen, allow: (pattern) => allowed.push(pattern) });
      expect(seen.filter((fault) => !allowed.some((pattern) => pattern.test(fault)))).toEqual([]);
    },
    { auto: true },
  ],
});
