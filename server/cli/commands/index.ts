import { deleteCommand } from "./delete";
import { doctorCommand } from "./doctor";
import { exportCommand } from "./export";
import { importCommand } from "./import";
import { metricsCommand } from "./metrics";
import { prefixesCommand } from "./prefixes";
import { ratesCommand } from "./rates";
import { runCommand } from "./run";
import { serveCommand } from "./serve";
import { setupCommand } from "./setup";
import { studiesCommand } from "./studies";
import { suiteCommand } from "./suite";

export const commands = [
  importCommand,
  serveCommand,
  studiesCommand,
  metricsCommand,
  ratesCommand,
  runCommand,
  suiteCommand,
  setupCommand,
  doctorCommand,
  prefixesCommand,
  exportCommand,
  deleteCommand,
];
