import { command, open } from "@/server/cli/command";
import { configOption, hostOption, portOption, serveUntilStopped } from "@/server/cli/serve-until-stopped";

export const serveCommand = command("serve", "Serve the dashboard", "forkpoint serve --port 8080 --db runs.db")
  .addOption(portOption())
  .addOption(hostOption())
  .addOption(configOption())
  .action(async (options) => {
    // Opened here first, so that a file that is no database is reported in the terminal and not on every page.
    const sqlite = open(options).$client;
    sqlite.close();
    await serveUntilStopped(sqlite.name, options);
  });
