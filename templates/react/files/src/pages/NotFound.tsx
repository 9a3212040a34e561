import { Link } from "react-router";
import type { PageMeta } from "../routes";

export const meta: PageMeta = {
  path: "*",
  title: "Page not found",
  description: "There is no page at this address.",
};

export default function NotFound() {
  return (
    <section className="wrap py-section">
      <h1 className="text-display">Page not found</h1>
      <p className="mt-6 text-xl text-muted">The address may be mistyped, or the page may have moved.</p>
      <Link to="/" className="button mt-8">
        Go to the home page
      </Link>
    </section>
  );
}
