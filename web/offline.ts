// The service worker: keeps one whole version of the site, so that it works offline after one visit.
// `./x` supplies the two constants. A new version waits until web/updates.ts tells it to take over.

declare const FILES: string;
declare const VERSION: string;

interface Lasting extends Event {
  waitUntil(work: Promise<unknown>): void;
}

interface Fetching extends Event {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

// TypeScript's own types for service workers cannot be mixed with those for pages.
declare const self: {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: "install" | "activate" | "message", listener: (event: Lasting) => void): void;
  addEventListener(type: "fetch", listener: (event: Fetching) => void): void;
};

const { scope } = self.registration;
const urls = FILES.trim().split(" ").map((name) => new URL(name, scope).href);
// Other copies of the site on the same host have caches of their own.
const family = `streamlanes ${scope} `;
const cacheName = family + VERSION;

self.addEventListener("install", (event) => {
  const requests = urls.map((url) => new Request(url, { cache: "no-cache" }));
  event.waitUntil(caches.open(cacheName).then((cache) => cache.addAll(requests)));
});

self.addEventListener("message", (event) => {
  event.waitUntil(self.skipWaiting());
});

self.addEventListener("activate", (event) => {
  const dropOld = async () => {
    const old = (await caches.keys()).filter((name) => name.startsWith(family) && name !== cacheName);
    await Promise.all(old.map((name) => caches.delete(name)));
    await self.clients.claim();
  };
  event.waitUntil(dropOld());
});

self.addEventListener("fetch", (event) => {
  // The page is kept under its folder's address, because some hosts redirect index.html there.
  const url = event.request.url.replace(/[?#].*/, "").replace(/index\.html$/, "");
  if (event.request.method !== "GET" || !urls.includes(url)) return;
  event.respondWith(caches.match(url, { cacheName, ignoreVary: true }).then((kept) => kept ?? fetch(event.request)));
});

export {};
