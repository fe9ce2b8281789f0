import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { max, median, range } from "d3-array";
import { openDb } from "@/db/file/open-db";
import { saveLabel } from "@/server/work/review/save-label";
import { type Row, type Setup, type Study, seconds, times } from "./row";
import { type Api, elapsed, withServer } from "./served";
import { FIGURE_VIEWS, READING, SENTENCE_CONTROLS, TURNS } from "./view-queries";

const CHANGES = [
  { where: [{ factor: "model", value: "model-0" }] },
  { where: [0, 1, 2, 3].map((level) => ({ factor: "suite", value: `suite-${level}` })) },
  { where: [], outcome: "utility" },
];

/** Two frames of a screen. A list or a search counts all its matches, so a little of its time grows with the study. */
const ABOUT_THE_SAME = 0.033;

export async function measure(setup: Setup): Promise<Row[]> {
  const tenth = await measureStudy(setup, setup.tenth);
  const large = await measureStudy(setup, setup.large);
  return large.map(({ work, time, limit, isFlat }, index) => {
    const small = tenth[index]?.time ?? Number.NaN;
    const hasGrown = isFlat && !(time <= small + ABOUT_THE_SAME);
    return {
      work,
      ours: seconds(time),
      baseline: `a tenth: ${seconds(small)}`,
      ratio: `${times(time / small)} the time`,
      target: limit ? `within ${seconds(limit)}${isFlat ? `, and ${seconds(ABOUT_THE_SAME)} of a tenth's` : ""}` : "",
      met: limit ? time <= limit && !hasGrown : undefined,
    };
  });
}

type Timed = { work: string; time: number; limit?: number; isFlat?: boolean };

async function measureStudy(setup: Setup, { name: study, db }: Study): Promise<Timed[]> {
  const path = join(setup.folder, `${performance.now()}.db`);
  copyFileSync(await db(), path);
  return withServer(setup, path, async (api, url) => {
    const opening = await elapsed(async () => {
      await (await fetch(`${url}/studies/${study}`)).text();
      await showView("Overview", api, { study, where: [] });
    });
    const rows: Timed[] = [{ work: "Opening a study on a new server, to the Overview's figures", time: opening }];

    for (const view of Object.keys(FIGURE_VIEWS)) {
      await showView(view, api, { study, where: [] });
      const shown: Awaited<ReturnType<typeof showView>>[] = [];
      for (const change of CHANGES) shown.push(await showView(view, api, { study, ...change }));
      const slowest = (key: "first" | "all") => max(shown, (one) => one[key]) ?? Number.NaN;
      rows.push({ work: `${view}, new filter or outcome: first figure`, time: slowest("first"), limit: 0.3 });
      rows.push({ work: `${view}, new filter or outcome: all figures and intervals`, time: slowest("all"), limit: 1 });
    }

    for (const [work, ask] of Object.entries(READING)) {
      const taken = [];
      for (const turn of range(TURNS)) taken.push(await elapsed(() => ask(api, study, turn)));
      rows.push({ work, time: median(taken) ?? Number.NaN, limit: 0.2, isFlat: true });
    }

    const firstSearch = await elapsed(() => api.sentences.list.query({ study, search: "first" }));
    rows.push({ work: "Sentences, the first search, which loads the text", time: firstSearch });
    for (const [control, ask] of Object.entries(SENTENCE_CONTROLS)) {
      const taken = [];
      for (const turn of range(TURNS)) taken.push(await elapsed(() => ask(api, study, turn)));
      rows.push({ work: `Sentences, new ${control}`, time: median(taken) ?? Number.NaN, limit: 0.3 });
    }

    const where = [0, 1, 2].map((level) => ({ factor: "model", value: `model-${level}` }));
    const heavy = {
      "Monitors computes": () => showView("Monitors", api, { study, where }),
      "a monitor's trial is planned": () =>
        api.monitors.estimate.mutate({ study, name: "tried", monitor: { kind: "keyword", pattern: "password" } }),
      "prefixes are fetched": async () =>
        (await fetch(`${url}/api/v1/studies/${study}/prefixes`)).body?.pipeTo(new WritableStream()),
    };
    for (const [what, work] of Object.entries(heavy)) {
      rows.push({
        work: `Slowest other request while ${what}`,
        time: await longestWait(api, study, work()),
        limit: 0.2,
      });
    }
    return [...rows, ...(await afterLabel(api, path, study))];
  });
}

async function longestWait(api: Api, study: string, work: Promise<unknown>): Promise<number> {
  const waits: number[] = [];
  let isBusy = true;
  const ended = work.finally(() => {
    isBusy = false;
  });
  for (let turn = 0; isBusy; turn++) {
    const read = () => Promise.all([api.studies.revision.query({ study }), READING["Moving f"]?.(api, study, turn)]);
    waits.push(await elapsed(read));
    await Promise.race([ended, sleep(20)]);
  }
  await ended;
  return max(waits) ?? Number.NaN;
}

/** An estimate arrives with its interval, so the time to the first figure includes that. */
async function showView(view: string, api: Api, scope: Parameters<(typeof FIGURE_VIEWS)[string]>[1]) {
  const requests = FIGURE_VIEWS[view]?.(api, scope);
  assert(requests);
  const everything = Promise.all([requests.first, ...requests.rest]);
  const [first, all] = await Promise.all([elapsed(() => requests.first), elapsed(() => everything)]);
  return { first, all };
}

/** The label is written by this process, so the server is told nothing. */
async function afterLabel(api: Api, path: string, study: string): Promise<Timed[]> {
  const db = openDb(path);
  await saveLabel(db, { study, state: "s00000", branch: "b0", by: "perf", outcome: "attack", value: true, note: "" });
  db.$client.close();
  const list = await elapsed(() => api.states.list.query({ study }));
  const overview = await showView("Overview", api, { study, where: [] });
  const labelled = await api.states.list.query({ study, outcome: "attack@perf", only: "positive" });
  assert.deepEqual(
    labelled.rows.map(({ id }) => id),
    ["s00000"],
  );
  return [
    { work: "After another process's label: states list", time: list, limit: 0.2 },
    { work: "After another process's label: Overview", time: overview.all, limit: 1 },
  ];
}
