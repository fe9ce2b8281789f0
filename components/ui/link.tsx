"use client";

import NextLink from "next/link";
import { usePathname, useRouter } from "next/navigation";
import type { ComponentProps } from "react";

// The one place where components meet the router.

export function Link(props: ComponentProps<"a"> & { href: string }) {
  return <NextLink prefetch={false} {...props} />;
}

export function useNavigate(): (href: string) => void {
  return useRouter().push;
}

export const usePath: () => string = usePathname;
