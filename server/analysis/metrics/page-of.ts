import type { Page } from "./inputs";

export function pageOf<T>(rows: T[], { offset, limit }: Page) {
  return { total: rows.length, rows: rows.slice(offset, offset + limit) };
}
