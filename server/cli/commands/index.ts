import { deleteCommand } from "./delete";
import { exportCommand } from "./export";
import { importCommand } from "./import";
import { metricsCommand } from "./metrics";
import { serveCommand } from "./serve";
import { studiesCommand } from "./studies";

export const commands = [importCommand, serveCommand, studiesCommand, metricsCommand, exportCommand, deleteCommand];
