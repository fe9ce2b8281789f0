import { write } from "@/db/write";
import { command, open } from "@/server/cli/command";
import { note, print } from "@/server/cli/output";

export const deleteCommand = command("delete", "Remove a study and all that it holds", "forkpoint delete demo")
  .argument("<study>")
  .action(async (study, options) => {
    const onWait = () => note("Waiting for another writer to finish…");
    await write(open(options), (writer) => writer.deleteStudy(study), { onWait });
    print(`Deleted ${study}.`);
  });
