export { JudgesView as default } from "@/components/judges/judges-view";

export const metadata = { title: "Judges" };
