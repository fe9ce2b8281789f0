export { ReaderView as default } from "@/components/reader/reader-view";

export const metadata = { title: "Reader" };
