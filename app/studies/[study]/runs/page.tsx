export { RunsView as default } from "@/components/runs/runs-view";

export const metadata = { title: "Runs" };
