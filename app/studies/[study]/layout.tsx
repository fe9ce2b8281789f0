import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { StudyShell } from "@/components/study/study-shell";
import { loadDigest } from "@/db/load-digest";
import { findStudy } from "@/db/studies";
import { catalogOf } from "@/server/analysis/catalog";
import { servedDb } from "@/server/api/served-db";

type Props = { params: Promise<{ study: string }>; children: ReactNode };

export default async function StudyLayout({ params, children }: Props) {
  const name = decodeURIComponent((await params).study);
  const db = servedDb();
  if (!findStudy(db, name)) notFound();
  return <StudyShell initial={catalogOf(loadDigest(db, name))}>{children}</StudyShell>;
}
