import { useEffect, useEffectEvent, useState } from "react";

/** Takes files dropped anywhere on the page, where a near miss would have the browser open them instead. */
export function useFileDrop(onDrop: ((files: File[]) => void) | undefined) {
  const [isDragging, setDragging] = useState(false);
  const handle = useEffectEvent((event: DragEvent) => {
    const isForAField = event.target instanceof HTMLInputElement && event.target.type === "file";
    if (!onDrop || !event.dataTransfer?.types.includes("Files")) return;
    setDragging(event.type === "dragover" && !isForAField);
    if (isForAField) return;
    event.preventDefault();
    if (event.type === "drop") onDrop([...event.dataTransfer.files]);
  });
  useEffect(() => {
    const stop = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, (event) => handle(event), { signal: stop.signal });
    return () => stop.abort();
  }, []);
  return isDragging;
}
