import type { Db } from "@/db/open-db";
import type { StudyDigest } from "@/server/study/digest";
import { NotFoundError } from "@/server/study/user-error";
import { dataOf } from "./open-db";

export function loadDigest(db: Db, name: string): StudyDigest {
  const { digest } = dataOf(db);
  if (name !== digest.name) throw new NotFoundError(`The study "${name}" is not in this report.`);
  return digest;
}
