import { create } from "zustand";
import { persist } from "zustand/middleware";

export type Theme = "system" | "light" | "dark";

interface Preferences {
  theme: Theme;
  playsSound: boolean;
  showsNotifications: boolean;
  lastWorkspaceId?: string;
}

/** Kept in this browser only. */
export const usePreferences = create<Preferences>()(
  persist((): Preferences => ({ theme: "system", playsSound: true, showsNotifications: false }), { name: "plait" }),
);

function applyTheme({ theme }: Preferences) {
  document.documentElement.dataset.theme = theme;
}

applyTheme(usePreferences.getState());
usePreferences.subscribe(applyTheme);
