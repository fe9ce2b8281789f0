import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { UserError } from "@/server/study/user-error";
import { findPython, REQUIREMENT, venvPaths } from "./find-python";

const PYTHONS = ["python3", "python", "python3.13", "python3.12", "python3.11", "python3.10"];

/** Installs the package into a virtual environment in the cache, unless it is there. Returns the Python to use. */
export async function setUpAgentdojo(note: (text: string) => void, base?: string): Promise<string> {
  if (process.env.FORKPOINT_PYTHON) return findPython();
  const ready = await findPython().catch(() => undefined);
  if (ready) return ready;

  const found = (base ? [base] : PYTHONS).find(isRecent);
  if (!found) {
    const problem = base
      ? `${base} is not Python 3.10 or later`
      : "AgentDojo needs Python 3.10 or later, and none is on PATH";
    throw new UserError(`${problem}. Install it, or name one with --python.`);
  }
  const { folder, python, marker } = venvPaths();
  note(`Installing ${REQUIREMENT} into ${folder}…`);
  run(
    found,
    ["-m", "venv", "--clear", folder],
    `${found} could not make a virtual environment in ${folder}. Debian and Ubuntu need the package python3-venv; XDG_CACHE_HOME chooses another folder.`,
  );
  run(
    python,
    ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", REQUIREMENT],
    `pip could not install ${REQUIREMENT}. Its reason is above.`,
  );
  writeFileSync(marker, `${REQUIREMENT}\n`);
  return findPython();
}

const isRecent = (python: string) =>
  spawnSync(python, ["-c", "import sys; sys.exit(sys.version_info < (3, 10))"], { stdio: "ignore" }).status === 0;

function run(program: string, args: string[], failure: string): void {
  if (spawnSync(program, args, { stdio: ["ignore", 2, 2] }).status !== 0) throw new UserError(failure);
}
