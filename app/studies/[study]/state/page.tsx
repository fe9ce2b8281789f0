export { StateView as default } from "@/components/state/state-view";

export const metadata = { title: "State" };
