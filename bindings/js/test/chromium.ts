// Real Chromium, and a server for it on this computer. The editors' tests use this too.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, extname, join } from "node:path";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/** For Playwright's `launch`. The browser is `CHROMIUM`, or else `chromium` on the PATH. */
export function launchOptions(): { executablePath: string; args: string[] } {
  const onPath = (process.env["PATH"] ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env["CHROMIUM"] ?? onPath.find((path) => existsSync(path));
  if (executablePath === undefined) throw new Error("install chromium, or set CHROMIUM to its path");
  return { executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] };
}

export interface Served {
  url: string;
  stop(): void;
}

/** Serves the files of a folder, as the plainest host would. */
export async function serve(folder: string): Promise<Served> {
  const server = createServer((request, response) => {
    const path = new URL(request.url ?? "/", "http://127.0.0.1").pathname.replace(/\/$/, "/index.html");
    readFile(join(folder, path)).then(
      (body) => response.setHeader("Content-Type", TYPES[extname(path)] ?? "text/plain").end(body),
      () => response.writeHead(404).end(),
    );
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://127.0.0.1:${String(port)}/`,
    stop() {
      server.close().closeAllConnections();
    },
  };
}
