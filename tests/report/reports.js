// Has the binary write the reports that the tests use.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const folder = mkdtempSync(join(tmpdir(), "fidelis-report-"));

/** Runs a line of the shell, with `fidelis` on its PATH. */
export function shell(code, line) {
  const env = { ...process.env, PATH: `${dirname(process.env.FIDELIS)}:${process.env.PATH}`, FIDELIS_CACHE: join(folder, "cache") };
  const { status, stdout, stderr } = spawnSync("sh", ["-c", line], { cwd: folder, env, encoding: "utf8" });
  assert.equal(status, code, `${line}\n${stdout}${stderr}`);
  return stdout;
}

function write(name, text) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

const page = (body) => `<!doctype html><link rel=stylesheet href=site.css><body style="font:17px/26px 'Liberation Sans'">${body}`;

/** A long page with mistakes that lie close together, far down and far apart, and a font that gives a warning. */
function comparison() {
  const rows = Array.from({ length: 40 }, (_, row) => `<p>Row ${row} holds crate ${row * 37} of the harvest</p>`).join("");
  const body = `<h1 style=font-family:Unheard>Orchard</h1><i class=a></i><i class=b></i><i class=c></i>${rows}<div class=far></div>${rows}<b class=lone>Loft</b>`;
  const css = "i{display:inline-block;width:9px;height:9px;margin:1px;background:#246}\n.far{height:90px;width:200px;background:#2060c0}\n.lone{position:absolute;top:300px;right:9px}\n";
  const faults = ".a{background:#c00}\n.b{background:#0a0}\n.c{background:#fa0}\n.far{background:#e07020}\n.lone{top:2600px}\n";
  for (const [site, sheet] of Object.entries({ original: css, rebuild: css + faults })) {
    write(`${site}/index.html`, page(body));
    write(`${site}/site.css`, sheet);
  }
  shell(1, "fidelis compare original rebuild --widths 390,900 --trials 1500 --report comparison.html");
  shell(0, "fidelis fix original rebuild --widths 390 --report fix.html >fix.patch || [ $? = 1 ]");
}

/** A recorded application. Three cases change for one cause, one with an awkward name for another, and many not at all. */
function application() {
  const names = ["cart", "home", "-it's $(x)", ...Array.from({ length: 14 }, (_, number) => `plain-${number}`)];
  for (const name of names) write(`site/${name}.html`, page(/^(cart|home)$/.test(name) ? `<button>Order ${name}</button>` : `<p class=${name[0] === "-" ? "odd" : "plain"}>Figs</p>`));
  write("site/site.css", "button{background:#2563eb;color:#fff;border:0;padding:20px}");
  const table = (name) => `[[case]]\nname = ${JSON.stringify(name)}\nreference = "recordings/${names.indexOf(name)}.recording.json"\ncandidate = ${JSON.stringify(`../site/${name}.html`)}\n`;
  const state = (name) => (name === "home" ? '[[case.state]]\nname = "hovered"\nsteps = ["hover button"]\n' : "");
  write("my suite/fidelis.toml", `widths = [390]\nheight = 300\n${names.map((name) => table(name) + state(name)).join("")}`);
  shell(0, "fidelis -C 'my suite' lock && fidelis -C 'my suite' record");
  write("site/site.css", "button{background:#c1121f;color:#fff;border:0;padding:20px}\n.odd{margin-left:30px}");
  shell(1, "fidelis -C 'my suite' check --report application.html");
}

/** Two converters of drawings. One loses a word, and the other moves a shape. */
function corpus() {
  const drawing = (x, words) =>
    `<svg xmlns="http://www.w3.org/2000/svg" width="400" height="200"><path d="M0 0h400v200H0z" fill="#fff"/><rect id="loft" x="${x}" y="90" width="80" height="60" fill="teal"/><text x="20" y="40" font-family="Liberation Sans" font-size="20">${words}</text></svg>`;
  for (const name of ["a", "b"]) {
    write(`corpus/files/${name}.svg`, drawing(40, "Stores in autumn"));
    write(`corpus/one/${name}.svg`, drawing(40, "Stores in"));
    write(`corpus/two/${name}.svg`, drawing(name === "a" ? 40 : 90, "Stores in autumn"));
  }
  write("corpus/fidelis.toml", ["one", "two"].map((name) => `[[case]]\nname = "${name}"\nreference = "files/*"\ncandidate = "${name}/{stem}.svg"\ntags = ["${name}"]\n`).join(""));
  shell(1, "fidelis -C corpus lock && fidelis -C corpus check --report corpus.html");
  shell(1, "fidelis -C corpus versus one two --report versus.html");
}

/** A case that passes although a stylesheet of its candidate did not load. */
function passing() {
  write("fine/a.html", "<h1>Pears</h1>");
  write("fine/b.html", "<h1>Pears</h1><link rel=stylesheet href=gone.css>");
  shell(0, "fidelis compare fine/a.html fine/b.html --widths 390 --report passing.html");
}

/** A wide page with one wrong digit at its edge, after a character of an icon font. */
function digit() {
  const rows = "<p>The harvest was counted crate by crate, and then it was counted again</p>".repeat(20);
  for (const count of [3, 8]) write(`digit/${count}.html`, `<body style="font:17px/26px 'Liberation Sans'"><p>${count}  \uf007 crates</p>${rows}`);
  shell(1, "fidelis compare digit/3.html digit/8.html --widths 1400 --accept-problems --report digit.html");
}

export function writeReports() {
  for (const make of [comparison, application, corpus, passing, digit]) make();
}
