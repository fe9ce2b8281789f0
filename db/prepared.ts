import type { Db } from "./open-db";

/** Prepares a query once a connection. Building one takes many times as long as finding a row with it. */
export function prepared<Query>(build: (db: Db) => { prepare(): Query }): (db: Db) => Query {
  const queries = new WeakMap<Db, Query>();
  return (db) => {
    const query = queries.get(db) ?? build(db).prepare();
    queries.set(db, query);
    return query;
  };
}
