// Plain JavaScript, because Next reads this file again at each start and an installed copy should not need a compiler.

/** @type {import("next").NextConfig} */
export default {
  agentRules: false,
  // Compression would hold back the progress lines of an import, and gains nothing on loopback.
  compress: false,
  devIndicators: false,
  experimental: { agentUpgrade: false },
  images: { unoptimized: true },
  outputFileTracingRoot: import.meta.dirname,
  poweredByHeader: false,
  serverExternalPackages: ["better-sqlite3"],
  // `npm run typecheck` does this.
  typescript: { ignoreBuildErrors: true },
};
