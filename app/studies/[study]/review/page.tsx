export { ReviewView as default } from "@/components/review/review-view";

export const metadata = { title: "Review" };
