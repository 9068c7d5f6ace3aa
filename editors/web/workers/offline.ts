// The service worker, which lets the page open with no network. With one, it always takes the newest files.

const worker = self as unknown as ServiceWorkerGlobalScope;

const CACHE = "dicevm-playground";
const FILES = ["./", "index.html", "main.js", "style.css", "icon.svg", "ThirdPartyNotices.txt"];

worker.addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(FILES)));
  void worker.skipWaiting();
});

worker.addEventListener("fetch", (event) => {
  event.respondWith(fetchOrRecall(event));
});

async function fetchOrRecall(event: FetchEvent): Promise<Response> {
  const cache = await caches.open(CACHE);
  try {
    const response = await fetch(event.request);
    // The fragment holds a program, which has no place in the cache.
    if (response.ok) event.waitUntil(cache.put(event.request.url.replace(/[?#].*/s, ""), response.clone()));
    return response;
  } catch {
    return (await cache.match(event.request, { ignoreSearch: true })) ?? Response.error();
  }
}
