import type { ComponentType } from "react";

/** `id` is what the URL's `section` holds. The first one is the default. */
export type Section = { id: string; title: string; Component: ComponentType };

export const SECTIONS: Section[] = [];
