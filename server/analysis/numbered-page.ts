/** A page past the end, as after a filter, is the last one. */
export function numberedPage<T>(all: T[], wanted: number, pageSize: number) {
  const page = Math.max(0, Math.min(wanted, Math.ceil(all.length / pageSize) - 1));
  return { items: all.slice(page * pageSize, (page + 1) * pageSize), paging: { page, pageSize, total: all.length } };
}
