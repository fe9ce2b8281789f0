import { Argument } from "@commander-js/extra-typings";
import { setUpMiniSweAgent } from "@/server/agent/harnesses/set-up-mini-swe-agent";
import { commandWithoutDb } from "@/server/cli/command";
import { note, print } from "@/server/cli/output";
import { setUpAgentdojo } from "@/server/environments/agentdojo/set-up-agentdojo";
import { UserError } from "@/server/study/user-error";

export const setupCommand = commandWithoutDb(
  "setup",
  "Install what an environment or a harness needs",
  "forkpoint setup agentdojo",
)
  .addArgument(new Argument("<package>").choices(["agentdojo", "mini-swe-agent"]))
  .option("--python <program>", "for AgentDojo, the Python to build on (default: 3.10 or later on PATH)")
  .action(async (name, { python }) => {
    const isAgentdojo = name === "agentdojo";
    if (python && !isAgentdojo)
      throw new UserError("--python is for AgentDojo. mini-swe-agent runs in the sandbox, on the system's Python.");
    const place = isAgentdojo ? await setUpAgentdojo(note, python) : setUpMiniSweAgent(note);
    note(`${isAgentdojo ? "AgentDojo" : name} is ready. It runs in:`);
    print(place);
  });
