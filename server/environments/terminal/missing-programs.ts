import { Sandbox } from "@/server/environments/sandbox/sandbox";

/** What the scenarios and the harness itself use, whatever the task. */
const ALWAYS = ["curl", "git", "tar", "gzip"];

/** Starts a sandbox, and says which of these programs it lacks. */
export async function missingPrograms(programs: string[]): Promise<string[]> {
  const sandbox = await Sandbox.start();
  try {
    const env = { PROGRAMS: [...new Set([...ALWAYS, ...programs])].join(" ") };
    const { output } = await sandbox.run('for each in $PROGRAMS; do type "$each" &>/dev/null || echo "$each"; done', {
      env,
    });
    return output.toString().split("\n").filter(Boolean);
  } finally {
    await sandbox.close();
  }
}

export const howToInstall = (missing: string[]) =>
  `The sandbox sees only programs under /usr, and lacks: ${missing.join(", ")}. Install them: sudo apt install ${missing.join(" ")}`;
