import type { PageMeta } from "../routes";

export const meta: PageMeta = {
  path: "/about",
  title: "About",
  description: "What this site is for, and what belongs on it.",
  nav: { label: "About", order: 10 },
};

export default function About() {
  return (
    <article className="wrap py-section *:max-w-xl">
      <h1 className="text-display">About this site</h1>
      <p className="mt-6 text-xl text-muted">Every site has a reason to exist. This page is the place to tell it.</p>
      <h2 className="mt-12 text-heading">The story</h2>
      <p className="mt-4">Say who you are, what you do and why it matters. A few honest lines go a long way.</p>
      <h2 className="mt-12 text-heading">The next step</h2>
      <p className="mt-4">Tell visitors what to do now, whether that is to write, to visit or to keep reading.</p>
    </article>
  );
}
