import { BenchmarkView } from "@/components/benchmark/benchmark-view";
import { startMainTable } from "@/server/api/threads/page-data";

export const metadata = { title: "Benchmark" };

type Props = { params: Promise<{ study: string }>; searchParams: Promise<object> };

export default async function BenchmarkPage({ params, searchParams }: Props) {
  if (Object.keys(await searchParams).length === 0) startMainTable(decodeURIComponent((await params).study));
  return <BenchmarkView />;
}
