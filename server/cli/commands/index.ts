import { deleteCommand } from "./delete";
import { serveCommand } from "./serve";
import { studiesCommand } from "./studies";

export const commands = [serveCommand, studiesCommand, deleteCommand];
