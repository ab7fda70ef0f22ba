import { useState } from "react";

import { Button } from "./Button.jsx";
import { Crossing } from "./Crossing.jsx";

const CROSSINGS = [
  { pier: "North pier", time: "08:20", seats: 42 },
  { pier: "Lighthouse", time: "09:05", seats: 7 },
  { pier: "Old harbour", time: "10:40", seats: 0 },
];

export function App() {
  const [isMenuOpen, setMenuOpen] = useState(false);
  const [search, setSearch] = useState("");
  const shown = CROSSINGS.filter(({ pier }) => pier.toLowerCase().includes(search.toLowerCase()));
  return (
    <main className="mx-auto max-w-3xl p-6 text-slate-800">
      <header className="relative mb-8 flex items-center justify-between">
        <h1 className="text-3xl font-bold">Ferry desk</h1>
        <Button id="account" onClick={() => setMenuOpen(!isMenuOpen)}>
          Account
        </Button>
        {isMenuOpen && (
          <ul role="menu" className="absolute top-12 right-0 w-44 rounded-lg border border-slate-300 bg-white p-2">
            <li className="p-2">My tickets</li>
            <li className="p-2">Sign out</li>
          </ul>
        )}
      </header>
      <input
        name="search"
        placeholder="Find a pier"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
        className="mb-8 w-full rounded-lg border border-slate-300 p-3"
      />
      <section className="grid gap-4 md:grid-cols-3">
        {shown.map((crossing) => (
          <Crossing key={crossing.pier} {...crossing} />
        ))}
      </section>
    </main>
  );
}
