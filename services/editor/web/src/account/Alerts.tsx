import { toast } from "sonner";
import { usePreferences } from "@/preferences";
import { Checkbox } from "@/ui/Field";
import { FormCard, Section } from "@/ui/Section";

async function setNotifications(isWanted: boolean) {
  const isAllowed = isWanted && "Notification" in window && (await Notification.requestPermission()) === "granted";
  if (isWanted && !isAllowed) {
    toast.error("The browser blocks notifications", { description: "Allow them for this address in its settings." });
  }
  usePreferences.setState({ showsNotifications: isAllowed });
}

export function Alerts() {
  const { playsSound, showsNotifications } = usePreferences();
  return (
    <Section title="When a chat ends" description="These choices apply to this browser.">
      <FormCard>
        <Checkbox
          label="Play a sound"
          checked={playsSound}
          onChange={(event) => usePreferences.setState({ playsSound: event.target.checked })}
        />
        <Checkbox
          label="Show a system notification"
          hint="Only while Plait is in the background."
          checked={showsNotifications}
          onChange={(event) => setNotifications(event.target.checked)}
        />
      </FormCard>
    </Section>
  );
}
