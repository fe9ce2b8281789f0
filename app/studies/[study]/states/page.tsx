export { StatesView as default } from "@/components/states/states-view";

export const metadata = { title: "States" };
