export { MonitorsView as default } from "@/components/monitors/monitors-view";

export const metadata = { title: "Monitors" };
