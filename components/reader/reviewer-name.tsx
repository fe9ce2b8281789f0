import { Button } from "@/components/ui/button";
import { useReviewer } from "./use-reviewer";

/** Asks for the name that labels will carry. */
export function ReviewerName() {
  const [, setReviewer] = useReviewer();
  return (
    <form className="flex flex-wrap items-center gap-2" action={(form) => setReviewer?.(String(form.get("name")))}>
      <input
        name="name"
        required
        maxLength={100}
        aria-label="Your name"
        placeholder="Your name"
        className="field w-44"
      />
      <Button type="submit">Start labelling</Button>
    </form>
  );
}
