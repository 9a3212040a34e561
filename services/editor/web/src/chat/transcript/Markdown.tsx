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

/** Raw HTML is shown as text. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div dir="auto" className="markdown">
      <ReactMarkdown remarkPlugins={plugins} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
