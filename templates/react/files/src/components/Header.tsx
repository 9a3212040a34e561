import { Link, NavLink } from "react-router";
import { navLinks } from "../routes";
import { site } from "../site";

export function Header() {
  return (
    <header className="wrap flex flex-wrap items-center justify-between gap-x-6 py-4">
      <Link to="/" className="flex min-h-11 items-center gap-3 font-display text-xl">
        <img src="/favicon.svg" alt="" width={28} height={28} />
        {site.name}
      </Link>
      <nav aria-label="Main" className="flex flex-wrap gap-x-6">
        {navLinks.map(({ path, label }) => (
          <NavLink
            key={path}
            to={path}
            className="flex min-h-11 min-w-11 items-center text-muted decoration-accent decoration-2 underline-offset-8 hover:text-ink aria-[current=page]:text-ink aria-[current=page]:underline"
          >
            {label}
          </NavLink>
        ))}
      </nav>
    </header>
  );
}
