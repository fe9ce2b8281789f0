import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)) } },
  test: {
    include: ["{server,db,components}/**/*.test.{ts,tsx}"],
    setupFiles: ["server/testing/setup.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
