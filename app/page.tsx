import { pageFailure } from "@/components/shell/page-failure";
import { StudiesView } from "@/components/studies/studies-view";
import { studySummaries } from "@/server/api/threads/page-data";

export const dynamic = "force-dynamic";

export default async function StudiesPage() {
  return studySummaries().then((initial) => <StudiesView initial={initial} />, pageFailure);
}
