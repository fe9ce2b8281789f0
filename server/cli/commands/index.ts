import { deleteCommand } from "./delete";
import { studiesCommand } from "./studies";

export const commands = [studiesCommand, deleteCommand];
