import { createContext, use } from "react";

/** What this visitor may do. Other controls are hidden, but it is the server that enforces this. */
export type Access = {
  /** Label and note branches. */
  canLabel: boolean;
  /** Import, delete, sample, fork and stop. */
  canChange: boolean;
};

export const READ_ONLY: Access = { canLabel: false, canChange: false };

export const AccessContext = createContext<Access>({ canLabel: true, canChange: true });

export function useAccess(): Access {
  return use(AccessContext);
}
