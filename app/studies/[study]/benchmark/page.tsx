import { headers } from "next/headers";
import { BenchmarkView } from "@/components/benchmark/benchmark-view";
import { firstMainTable } from "@/server/api/threads/page-data";

export const metadata = { title: "Benchmark" };

type Props = { params: Promise<{ study: string }>; searchParams: Promise<object> };

export default async function BenchmarkPage({ params, searchParams }: Props) {
  // A click within the dashboard has its scripts already, and had better show the view at once.
  const isPageLoad = (await headers()).get("accept")?.includes("text/html");
  if (!isPageLoad || Object.keys(await searchParams).length) return <BenchmarkView />;
  return <BenchmarkView firstTable={await firstMainTable(decodeURIComponent((await params).study))} />;
}
