// Installs web/offline.ts, and moves to a new version of the site only by a reload.

const SCRIPT = "offline.js";

/** Lets a version that was fetched earlier take over. Says whether the page is reloading into it. */
export async function takeWaitingVersion() {
  const waiting = (await registration())?.waiting;
  if (!waiting || !navigator.serviceWorker.controller) return false;
  const tookOver = new Promise<boolean>((resolve) => {
    navigator.serviceWorker.addEventListener("controllerchange", () => {
      resolve(true);
    });
    setTimeout(resolve, 3000, false);
  });
  waiting.postMessage(null);
  if (!(await tookOver)) return false;
  location.reload();
  return true;
}

/**
 * Fetches the site for use offline. The page hears "streamlanes-update" when a newer one is ready,
 * and answers "streamlanes-reload" to start it.
 */
export async function keepOffline() {
  // There are no service workers on plain HTTP or with storage disabled; the site then needs its host.
  try {
    const { serviceWorker } = navigator;
    const offer = () => dispatchEvent(new Event("streamlanes-update"));
    // Another tab may let the new version take over.
    if (serviceWorker.controller) serviceWorker.addEventListener("controllerchange", offer);
    // Before reloading and not after, because a version that is busy serving files does not give way.
    addEventListener("streamlanes-reload", () => {
      void takeWaitingVersion().then((reloading) => reloading || location.reload());
    });
    const registered = await serviceWorker.register(SCRIPT);
    const watch = () => {
      const coming = registered.installing ?? registered.waiting;
      const announce = () => {
        if (coming?.state === "installed" && serviceWorker.controller) offer();
      };
      coming?.addEventListener("statechange", announce);
      announce();
    };
    registered.addEventListener("updatefound", watch);
    watch();
    // If the host has dropped the site, the copy must not hide whatever is at this address now.
    await registered.update().catch(async () => {
      if (navigator.onLine && (await fetch(SCRIPT)).status === 404) await registered.unregister();
    });
  } catch {
    return;
  }
}

async function registration() {
  try {
    return await navigator.serviceWorker.getRegistration();
  } catch {
    return undefined;
  }
}
