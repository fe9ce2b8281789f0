import type { Db } from "@/db/open-db";
import { loadDigest } from "./load-digest";
import { dataOf } from "./open-db";

export function requireStudy(db: Db, name: string) {
  return { uuid: loadDigest(db, name).revision, revision: 0 };
}

export function findStudy(db: Db, name: string) {
  return name === dataOf(db).digest.name ? requireStudy(db, name) : undefined;
}
