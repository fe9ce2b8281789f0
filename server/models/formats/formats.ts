import type { ModelConfig } from "@/server/models/model-config";
import type { Format } from "./format";
import { plain } from "./plain";

export const formats: Partial<Record<NonNullable<ModelConfig["format"]>, Format>> = { plain };
