/** A program's output. A reversed column starts at its end, and stays there as more arrives. */
export function Log({ label, text }: { label: string; text: string }) {
  return (
    <section aria-label={label} tabIndex={0} className="card flex max-h-72 flex-col-reverse overflow-y-auto bg-canvas">
      <pre className="p-3 text-left text-xs leading-5 wrap-anywhere whitespace-pre-wrap">{text}</pre>
    </section>
  );
}
