import { Hero } from "../components/Hero";
import { Steps } from "../components/Steps";
import type { PageMeta } from "../routes";

export const meta: PageMeta = {
  path: "/",
  title: "Something good starts here",
  description: "A new website, ready for its own words, colours and pages.",
  nav: { label: "Home", order: 0 },
};

export default function Home() {
  return (
    <>
      <Hero />
      <Steps />
    </>
  );
}
