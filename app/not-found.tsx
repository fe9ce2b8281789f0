import { TopBar } from "@/components/shell/top-bar";
import { Link } from "@/components/ui/link";
import { Empty } from "@/components/ui/notices";

export default function NotFound() {
  return (
    <>
      <TopBar />
      <main className="mx-auto max-w-xl p-8">
        <h1 className="sr-only">Not found</h1>
        <Empty title="There is nothing at this address">
          The study may have been deleted, or the link may be for another database.{" "}
          <Link href="/" className="link">
            See all studies
          </Link>
          .
        </Empty>
      </main>
    </>
  );
}
