import {
  Camera,
  CircleCheck,
  FilePen,
  FilePlus,
  FileText,
  FileX,
  FolderOpen,
  Globe,
  Image,
  Layers,
  Lightbulb,
  ListChecks,
  MessageCircleQuestion,
  Package,
  Paperclip,
  Search,
  Terminal,
  Video,
  Wallet,
  Wrench,
  type LucideIcon,
} from "lucide-react";

const tools = new Map<string, [LucideIcon, activity: string]>([
  ["read_file", [FileText, "Reading a file"]],
  ["write_file", [FilePlus, "Writing a file"]],
  ["edit_file", [FilePen, "Editing a file"]],
  ["delete_file", [FileX, "Deleting a file"]],
  ["list_files", [FolderOpen, "Listing files"]],
  ["search", [Search, "Searching"]],
  ["bash", [Terminal, "Writing a command"]],
  ["add_package", [Package, "Adding a package"]],
  ["remove_package", [Package, "Removing a package"]],
  ["save_attachment", [Paperclip, "Saving an attachment"]],
  ["check", [CircleCheck, "Checking the site"]],
  ["screenshot", [Camera, "Looking at the page"]],
  ["publish", [Globe, "Asking to publish"]],
  ["update_plan", [ListChecks, "Updating the to-do list"]],
  ["ask", [MessageCircleQuestion, "Writing a question"]],
  ["remember", [Lightbulb, "Noting a fact"]],
  ["start_task", [Layers, "Starting a task"]],
  ["request_wallet", [Wallet, "Preparing a wallet request"]],
  ["generate_image", [Image, "Making an image"]],
  ["generate_video", [Video, "Making a video"]],
]);

export function toolOf(name: string) {
  const [icon = Wrench, activity] = tools.get(name) ?? [];
  return { icon, activity };
}
