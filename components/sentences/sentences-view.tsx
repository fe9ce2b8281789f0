"use client";

import { PhrasesPanel } from "@/components/phrases/phrases-panel";
import { useScope } from "@/components/study/use-scope";
import { TaggersPanel } from "@/components/taggers/taggers-panel";
import { ConfirmedPanel } from "./confirmed-panel";
import { SpanPanels } from "./span-panels";

export function SentencesView() {
  const { catalog } = useScope();
  return (
    <div className="space-y-4">
      <TaggersPanel />
      {catalog.hasConfirmedJumps && <ConfirmedPanel />}
      {catalog.hasCuts && <SpanPanels />}
      {catalog.hasReasoning && <PhrasesPanel />}
    </div>
  );
}
