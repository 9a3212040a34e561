const steps = [
  { title: "Say what it is for", text: "A shop, a portfolio, an event: one sentence is enough to begin." },
  { title: "Choose a mood", text: "Calm or bold, classic or playful. Colour and type follow from it." },
  { title: "Add the details", text: "Bring your own words and pictures, one page at a time." },
];

export function Steps() {
  return (
    <section className="wrap pb-section">
      <h2 className="text-heading">Make it yours</h2>
      <ol className="mt-8 grid gap-4 md:grid-cols-3">
        {steps.map(({ title, text }) => (
          <li key={title} className="rounded-card bg-surface p-6">
            <h3 className="text-xl">{title}</h3>
            <p className="mt-2 text-muted">{text}</p>
          </li>
        ))}
      </ol>
    </section>
  );
}
