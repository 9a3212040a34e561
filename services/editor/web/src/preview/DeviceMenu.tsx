import { Monitor, Smartphone, Tablet } from "lucide-react";
import { Button } from "@/ui/Button";
import { Menu, MenuItem } from "@/ui/Menu";

export const devices = {
  "Full width": { icon: Monitor, width: undefined },
  Tablet: { icon: Tablet, width: 768 },
  Phone: { icon: Smartphone, width: 390 },
};

export type Device = keyof typeof devices;

export function DeviceMenu({ device, onChange }: { device: Device; onChange: (device: Device) => void }) {
  return (
    <Menu
      trigger={<Button look="quiet" small icon={devices[device].icon} label="Device width" className="max-md:hidden" />}
    >
      {(Object.keys(devices) as Device[]).map((each) => (
        <MenuItem key={each} icon={devices[each].icon} isCurrent={each === device} onSelect={() => onChange(each)}>
          {each} {devices[each].width && <span className="text-muted">{devices[each].width} px</span>}
        </MenuItem>
      ))}
    </Menu>
  );
}
