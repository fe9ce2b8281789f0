import type { ModelConfig } from "@/server/models/model-config";
import { UserError } from "@/server/study/user-error";

export class CostCapError extends UserError {
  override name = "CostCapError";
}

export function costOf({ price }: ModelConfig, inputTokens: number, outputTokens: number): number | undefined {
  return price && (inputTokens * price.input + outputTokens * price.output) / 1e6;
}

/** Keeps spending under a cap by setting aside the most that each call could cost before it is made. */
export class Budget {
  private reserved = 0;
  private waiting: (() => void)[] = [];

  constructor(
    private readonly cap: number | undefined,
    private spent: number,
  ) {}

  /** Waits while calls in flight might leave room. Returns the function that settles the call at its real cost. */
  async reserve(most: number): Promise<(cost: number) => void> {
    const cap = most > 0 ? (this.cap ?? Number.POSITIVE_INFINITY) : Number.POSITIVE_INFINITY;
    while (this.spent + this.reserved + most > cap) {
      if (this.spent + most > cap || this.reserved < 1e-12) {
        throw new CostCapError(
          `The cost cap of $${cap} is reached: $${this.spent.toFixed(4)} is spent on this study, and the next call could cost $${most.toFixed(4)}. Raise limits.cost and run again to go on.`,
        );
      }
      await new Promise<void>((resolve) => this.waiting.push(resolve));
    }
    this.reserved += most;
    return (cost) => {
      this.reserved -= most;
      this.spent += cost;
      for (const wake of this.waiting.splice(0)) wake();
    };
  }
}
