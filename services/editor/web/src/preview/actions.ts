import { call } from "@/api/call";
import { reportFailure } from "@/api/queries";
import { askForAddress } from "./useEntry";

export const restart = (siteId: string) =>
  reportFailure("The preview was not restarted", call("restart_preview", { siteId }));

async function openTab(siteId: string) {
  // Browsers allow a new tab only straight after a click, which is before the address is known.
  const tab = window.open();
  if (!tab) throw new Error("The browser blocked it. Allow pop-ups for this page.");
  tab.opener = null;
  try {
    tab.location.replace(await askForAddress(siteId));
  } catch (error) {
    tab.close();
    throw error;
  }
}

export const openInNewTab = (siteId: string) => reportFailure("No tab was opened", openTab(siteId));
