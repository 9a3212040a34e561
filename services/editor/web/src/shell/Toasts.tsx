import { Toaster } from "sonner";
import { usePreferences } from "@/preferences";

export function Toasts() {
  const theme = usePreferences((preferences) => preferences.theme);
  return (
    <Toaster
      theme={theme}
      position="top-right"
      offset={{ top: 56, right: 16 }}
      mobileOffset={{ top: 96 }}
      className="font-sans!"
      toastOptions={{ className: "bg-surface! border-edge! wrap-anywhere" }}
    />
  );
}
