// Serves dist/ on a free port for the length of the test run, under a sub-path as a course site would.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

export const SITE = join(import.meta.dirname, "../../dist");
const PREFIX = "/course/streamlanes/";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export async function serve(folder: string) {
  const server = createServer((request, response) => {
    const path = new URL(request.url ?? "/", "http://localhost").pathname;
    const name = path.slice(PREFIX.length) || "index.html";
    const missing = () => response.writeHead(404, { "content-type": "text/html" }).end("Not found");
    if (!path.startsWith(PREFIX)) return void missing();
    const type = TYPES[extname(name)] ?? "application/octet-stream";
    readFile(join(folder, name)).then((body) => response.writeHead(200, { "content-type": type }).end(body), missing);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PREFIX}`, stop };
}

export default async function setUp() {
  const { url, stop } = await serve(SITE);
  process.env.STREAMLANES_URL = url;
  return stop;
}
