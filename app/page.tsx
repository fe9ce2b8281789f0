import { StudiesView } from "@/components/studies/studies-view";
import { studySummaries } from "@/server/api/threads/page-data";

export const dynamic = "force-dynamic";

export default async function StudiesPage() {
  return <StudiesView initial={await studySummaries()} />;
}
