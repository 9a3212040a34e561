import { Toaster } from "sonner";
import { usePreferences } from "@/preferences";
import { useIsPhone } from "@/ui/useIsPhone";

export function Toasts() {
  const theme = usePreferences((preferences) => preferences.theme);
  return (
    <Toaster
      theme={theme}
      position={useIsPhone() ? "top-right" : "bottom-right"}
      offset={{ top: 96, bottom: 56, right: 16 }}
      mobileOffset={{ top: 96 }}
      className="font-sans!"
      toastOptions={{ className: "bg-surface! border-edge! wrap-anywhere" }}
    />
  );
}
