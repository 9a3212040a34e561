import { site } from "../site";

export function Footer() {
  return (
    <footer className="border-t border-line text-sm text-muted">
      <div className="wrap flex flex-wrap justify-between gap-x-6 py-8">
        <p>© {site.name}</p>
        <p>{site.tagline}</p>
      </div>
    </footer>
  );
}
