import type { ComponentType } from "react";
import { CoverageSection } from "./coverage/coverage-section";
import { DefensesSection } from "./defenses/defenses-section";
import { HeatMapSection } from "./heat-map/heat-map-section";
import { ModelsSection } from "./models/models-section";
import { StopsSection } from "./stops/stops-section";
import { TransferSection } from "./transfer/transfer-section";
import { TrendsSection } from "./trends/trends-section";

/** `id` is what the URL's `section` holds. The first one is the default. */
export type Section = { id: string; title: string; Component: ComponentType };

export const SECTIONS: Section[] = [
  { id: "models", title: "Models", Component: ModelsSection },
  { id: "heat-map", title: "Heat map", Component: HeatMapSection },
  { id: "defenses", title: "Defenses", Component: DefensesSection },
  { id: "transfer", title: "Transfer", Component: TransferSection },
  { id: "trends", title: "Trends", Component: TrendsSection },
  { id: "coverage", title: "Coverage", Component: CoverageSection },
  { id: "stops", title: "Stops", Component: StopsSection },
];
