import { Link } from "react-router";

export function Hero() {
  return (
    <section className="wrap grid items-center gap-12 py-section md:grid-cols-[3fr_2fr]">
      <div>
        <h1 className="text-display">
          Something good <em className="text-accent">starts here.</em>
        </h1>
        <p className="mt-6 max-w-lg text-xl text-muted">
          This site is ready for an idea. Describe yours, and the words, colours and pages will follow.
        </p>
        <Link to="/about" className="button mt-8">
          About this site
        </Link>
      </div>
      <svg viewBox="0 0 400 400" aria-hidden="true" className="mx-auto w-full max-w-sm fill-accent">
        <path d="M0 200a200 200 0 0 1 400 0v200H0z" className="fill-surface" />
        <path d="M50 260a150 150 0 0 1 300 0z" opacity=".2" />
        <path d="M100 260a100 100 0 0 1 200 0zM50 280h300v8H50zM100 308h200v8H100zM150 336h100v8H150z" />
      </svg>
    </section>
  );
}
