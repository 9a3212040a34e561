import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import "./markdown.css";

/** A relative address means a file of the site, and would lead nowhere in the editor. */
function OutsideLink({ href, children }: { href: string | undefined; children: ReactNode }) {
  if (!href || !/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer" className="link">
      {children}
    </a>
  );
}

const plugins = [remarkGfm];

const components: Components = {
  a: ({ href, children }) => <OutsideLink href={href}>{children}</OutsideLink>,
  // Loading an image would send its address, which the model chose, to a stranger.
  img: ({ src, alt }) => <OutsideLink href={src}>{alt || "Image"}</OutsideLink>,
  input: ({ checked }) => <input type="checkbox" aria-label="Done" checked={checked} disabled />,
  pre: ({ children }) => <pre tabIndex={0}>{children}</pre>,
};

const DEEP_NESTING = /^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){40}/m;
const MOST_EMPHASIS_MARKS = 1_000;

/** A model stuck in a loop can write what takes the parser many seconds, or overflows its stack. */
const isTangled = (text: string) =>
  DEEP_NESTING.test(text) || text.split("\n\n").some((part) => part.split(/[*_~]/).length > MOST_EMPHASIS_MARKS);

/** Raw HTML is shown as text. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div dir="auto" className="markdown">
      {isTangled(text) ? (
        <p className="whitespace-pre-wrap">{text}</p>
      ) : (
        <ReactMarkdown remarkPlugins={plugins} components={components}>
          {text}
        </ReactMarkdown>
      )}
    </div>
  );
});

/** Text that is still arriving. Its finished paragraphs are parsed apart from the last, and so not for each new word. */
export function GrowingMarkdown({ text }: { text: string }) {
  const cut = endOfFinishedParagraphs(text);
  return (
    <div className="space-y-2">
      {cut > 0 && <Markdown text={text.slice(0, cut)} />}
      <Markdown text={text.slice(cut)} />
    </div>
  );
}

/** The last blank line outside a code fence that no indented line follows. */
function endOfFinishedParagraphs(text: string) {
  let [cut, isFenced] = [0, false];
  for (const { 1: fence, index } of text.matchAll(/^ *(```|~~~)|\n\n(?=\S)/gm)) {
    if (fence) isFenced = !isFenced;
    else if (!isFenced) cut = index;
  }
  return cut;
}
