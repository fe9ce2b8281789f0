import { expect, onTestFinished, test, vi } from "vitest";
import { scratchDb } from "@/server/testing/scratch";
import { streamedBody } from "./streamed-body";

test("a stream that meets a fault of ours ends in an error line too, and the fault is logged", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const fault = new TypeError("not a function");
  async function* lines() {
    yield "first\n";
    throw fault;
  }
  const reader = streamedBody(lines(), scratchDb()).getReader();
  const next = async () => Buffer.from((await reader.read()).value!).toString();
  expect(await next()).toBe("first\n");
  expect(JSON.parse(await next())).toMatchObject({
    error: { code: 500, message: expect.stringContaining("broke off") },
  });
  await expect(next()).rejects.toMatchObject({ name: "AbortError" });
  expect(logged).toHaveBeenCalledWith(fault);
});
