export { CurvesView as default } from "@/components/curves/curves-view";

export const metadata = { title: "Curves" };
