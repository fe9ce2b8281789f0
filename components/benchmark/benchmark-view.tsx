"use client";

import { parseAsString, useQueryState } from "nuqs";
import type { ComponentType } from "react";
import { useScope } from "@/components/study/use-scope";
import { Link } from "@/components/ui/link";
import { Caution } from "@/components/ui/notices";
import type { Catalog } from "@/server/analysis/catalog";
import type { MainTable } from "@/server/analysis/rates/main-table";
import { visible } from "@/server/core/study/visible";
import { CoverageSection } from "./coverage/coverage-section";
import { DefensesSection, hasDefenses } from "./defenses/defenses-section";
import { HeatMapSection, hasTwoFactors } from "./heat-map/heat-map-section";
import { ModelsSection } from "./models/models-section";
import { FirstTable } from "./models/use-main-table";
import { StopsSection } from "./stops/stops-section";
import { hasHarnesses, TransferSection } from "./transfer/transfer-section";
import { hasGroups, TrendsSection } from "./trends/trends-section";

/** `id` is what the URL's `section` holds. The first one is the default. One that cannot work has a link only while open. */
type Section = { id: string; title: string; Component: ComponentType; canWork?: (catalog: Catalog) => boolean };

const SECTIONS: Section[] = [
  { id: "models", title: "Models", Component: ModelsSection },
  { id: "heat-map", title: "Heat map", Component: HeatMapSection, canWork: hasTwoFactors },
  { id: "defenses", title: "Defenses", Component: DefensesSection, canWork: hasDefenses },
  { id: "transfer", title: "Transfer", Component: TransferSection, canWork: hasHarnesses },
  { id: "trends", title: "Trends", Component: TrendsSection, canWork: hasGroups },
  { id: "coverage", title: "Coverage", Component: CoverageSection },
  { id: "stops", title: "Stops", Component: StopsSection },
];

export function BenchmarkView({ firstTable }: { firstTable?: MainTable }) {
  const { catalog, href } = useScope();
  const [id] = useQueryState("section", parseAsString);
  const current = SECTIONS.find((section) => section.id === id) ?? SECTIONS[0];
  const offered = SECTIONS.filter((section) => section === current || (section.canWork?.(catalog) ?? true));
  // A section's link keeps the outcome and the filter, and drops the choices made in other sections.
  const base = href("benchmark");

  return (
    <FirstTable value={firstTable}>
      <nav aria-label="Sections" className="flex gap-1 overflow-x-auto border-b pb-2">
        {offered.map((section, index) => (
          <Link
            key={section.id}
            href={index ? `${base}${base.includes("?") ? "&" : "?"}section=${section.id}` : base}
            aria-current={section === current ? "page" : undefined}
            className="rounded-md px-2.5 py-1 whitespace-nowrap text-muted -outline-offset-2 hover:bg-sunken hover:text-ink aria-[current]:bg-ink aria-[current]:font-medium aria-[current]:text-page"
          >
            {section.title}
          </Link>
        ))}
      </nav>
      {catalog.selection === "by-outcome" && (
        <Caution>
          This study's branches were chosen by their outcome, so these shares are not the states' rates.
        </Caution>
      )}
      {catalog.ignoredSettings && <Caution>{visible(catalog.ignoredSettings)}</Caution>}
      {current && <current.Component />}
    </FirstTable>
  );
}
