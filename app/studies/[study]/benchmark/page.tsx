export { BenchmarkView as default } from "@/components/benchmark/benchmark-view";

export const metadata = { title: "Benchmark" };
