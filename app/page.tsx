import { StudiesView } from "@/components/studies/studies-view";
import { listStudies } from "@/server/analysis/list-studies";
import { servedDb } from "@/server/api/served-db";

export const dynamic = "force-dynamic";

export default function StudiesPage() {
  return <StudiesView initial={listStudies(servedDb())} />;
}
