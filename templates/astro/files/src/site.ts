export const site = {
  name: "New site",
  tagline: "A small corner of the web.",
  /** The public address. SITE_URL overrides it at build time. */
  url: "https://example.com",
};

export const navLinks = [
  { href: "/", label: "Home" },
  { href: "/about/", label: "About" },
];
