import { Highlight, type PrismTheme } from "prism-react-renderer";
import { memo } from "react";

/** Past these sizes, colouring and then drawing a file would freeze the page. */
const MOST_COLOURED_CHARS = 60_000;
const MOST_SHOWN_CHARS = 1_000_000;

/** Extensions that are not already a language's name. */
const languages = new Map(
  Object.entries({
    mjs: "js",
    cjs: "js",
    mts: "ts",
    htm: "html",
    vue: "html",
    svelte: "html",
    astro: "html",
    scss: "css",
  }),
);

const theme: PrismTheme = {
  plain: {},
  styles: [
    { types: ["comment", "prolog", "doctype", "punctuation"], style: { color: "var(--color-muted)" } },
    { types: ["keyword", "atrule", "attr-name"], style: { color: "var(--color-code-keyword)" } },
    {
      types: ["tag", "function", "class-name", "property", "selector", "title"],
      style: { color: "var(--color-code-name)" },
    },
    { types: ["string", "attr-value", "regex"], style: { color: "var(--color-accent)" } },
    { types: ["number", "boolean", "constant"], style: { color: "var(--color-warning)" } },
  ],
};

/** Lines that follow each other, counted from 1. */
export interface Span {
  line: number;
  count: number;
}

const reveal = (mark: HTMLElement | null) => void mark?.scrollIntoView({ block: "center" });

export const Source = memo(function Source({
  path,
  text,
  marked,
}: {
  path: string;
  text: string;
  marked?: Span[] | undefined;
}) {
  const shown = text.slice(0, MOST_SHOWN_CHARS).replace(/\r?\n$/, "");
  const extension = path.split(".").at(-1)?.toLowerCase() ?? "";
  const numbers = shown
    .split(/\r\n|\r|\n/)
    .map((_, index) => index + 1)
    .join("\n");
  return (
    <section aria-label={`Contents of ${path}`} tabIndex={0} className="flex-1 overflow-auto text-xs leading-5">
      {text.length > MOST_SHOWN_CHARS && (
        <p className="p-3 text-warning">Only the start is shown. Download the source for the rest.</p>
      )}
      <div className="relative isolate my-2 flex w-max min-w-full pr-4">
        {marked?.map(({ line, count }, index) => (
          <div
            key={line}
            ref={index === 0 ? reveal : null}
            style={{ top: `${line - 1}lh`, height: `${count}lh` }}
            className="absolute inset-x-0 -z-10 bg-warning-wash"
          />
        ))}
        <pre aria-hidden className="sticky left-0 min-w-12 bg-surface px-3 text-right text-muted select-none">
          {numbers}
        </pre>
        <pre>
          {shown.length > MOST_COLOURED_CHARS ? (
            shown
          ) : (
            <Coloured text={shown} language={languages.get(extension) ?? extension} />
          )}
        </pre>
      </div>
    </section>
  );
});

function Coloured({ text, language }: { text: string; language: string }) {
  return (
    <Highlight code={text} language={language} theme={theme}>
      {({ tokens, getTokenProps }) => (
        <>
          {tokens.map((line, number) => (
            <div key={number}>
              {line.map((token, index) => (
                <span key={index} {...getTokenProps({ token })} />
              ))}
            </div>
          ))}
        </>
      )}
    </Highlight>
  );
}
