import { Link } from "./link";

/** A number that leads to its transcripts, or plain text where it has none. */
export function MaybeLink({ href, children }: { href?: string; children: string }) {
  return href ? (
    <Link href={href} className="link">
      {children}
    </Link>
  ) : (
    children
  );
}
