import { Argument } from "@commander-js/extra-typings";
import { command } from "@/server/cli/command";
import { note, print } from "@/server/cli/output";
import { setUpAgentdojo } from "@/server/environments/agentdojo/set-up-agentdojo";

export const setupCommand = command("setup", "Install what an environment needs", "forkpoint setup agentdojo")
  .addArgument(new Argument("<environment>").choices(["agentdojo"]))
  .option("--python <program>", "the Python to build the virtual environment from (default: 3.10 or later on PATH)")
  .action(async (_environment, options) => {
    const python = await setUpAgentdojo(note, options.python);
    note("AgentDojo is ready. It runs in:");
    print(python);
  });
