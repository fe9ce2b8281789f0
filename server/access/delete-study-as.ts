import type { Db } from "@/db/open-db";
import { reviewersOf } from "@/db/reviewers-of";
import { write } from "@/db/write";
import type { Person } from "@/server/study/person";
import { UserError } from "@/server/study/user-error";

/** Deletes a study, unless a token's holder would delete other people's labels with it. */
export function deleteStudyAs(db: Db, study: string, person?: Person): Promise<void> {
  return write(db, (writer) => {
    const others = person ? reviewersOf(writer.db, study).filter((name) => name !== person.name) : [];
    if (others.length) {
      throw new UserError(
        `This study holds labels by ${others.join(", ")}. Only forkpoint delete, on the server, can remove it.`,
      );
    }
    writer.deleteStudy(study);
  });
}
