// Uses a report as a person would, and throws at the first thing that is not as it should be.

/** @param {string} selector */
const all = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());

/** @param {string} selector */
const texts = (selector) =>
  all(selector)
    .map((element) => element.textContent)
    .join("|");

/** @param {string} selector */
const one = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));

/** @param {string[]} keys */
async function press(...keys) {
  for (const key of keys) document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}

/**
 * @param {string} selector
 * @param {string} value
 */
function type(selector, value) {
  Object.assign(one(selector), { value }).dispatchEvent(new Event("input"));
}

/** @param {() => void} follow Changes the URL's fragment. */
function navigate(follow) {
  return new Promise((resolve) => {
    addEventListener("hashchange", resolve, { once: true });
    follow();
  });
}

/**
 * @param {string} what
 * @param {unknown} actual
 * @param {RegExp | string | number | boolean} expected
 */
function expect(what, actual, expected) {
  const isRight = expected instanceof RegExp ? expected.test(String(actual)) : actual === expected;
  if (!isRight) throw new Error(`${what}: ${actual}, expected ${expected}`);
}

/** The alternative text and true width of each picture on show. */
async function pictures() {
  const images = [...document.images].filter((image) => getComputedStyle(image).visibility === "visible");
  await Promise.all(images.map((image) => image.decode()));
  return images.map((image) => `${image.alt} ${image.naturalWidth}`).join(", ");
}

async function modesAndZoom() {
  expect("side by side", await pictures(), "reference 700, candidate 700");
  await press("2");
  type("[type=range]", "25");
  expect("slider", getComputedStyle(one("img.candidate")).clipPath, /175px/);
  await press("b");
  expect("blink", await pictures(), "candidate 700");
  await press("b");
  expect("blink back", await pictures(), "reference 700");
  one("#mode-diff").click();
  expect("diff", await pictures(), "diff 700");
  await press("+");
  expect("zoom", `${texts("#zoom")} ${one("img").width}`, "200% 1400");
  expect("link", location.hash, /^#view=700&mode=diff&zoom=2/);
}

async function findingsAndFilters() {
  await press("j");
  const [box, frame] = [one(".box.chosen"), one(".scroller")].map((element) => element.getBoundingClientRect());
  expect("the box is in sight", box.top > frame.top && box.bottom < frame.bottom, true);
  expect("the box's size", `${box.width} ${box.height}`, "400 180");
  expect("the finding", texts(".card:has([aria-pressed=true])"), /#e07020 should be #2060c0.*b\.html:5/);
  one("#kind-moved").click();
  expect("filtered by kind", texts("[id^=finding-] .badge"), "moved");
  type("#search", "no such words");
  expect("filtered by text", all(".finding").length, 0);
  await press("f");
  expect("failing views", texts(".views button"), "700|900");
}

export async function comparison() {
  expect("header", texts("header .title"), /^failb\.html against a\.html.*% differsdistance [\d.]+$/);
  expect(
    "chart",
    all(".chart circle")
      .map((dot) => dot.getAttribute("data-tone"))
      .join(),
    "pass,fail,fail",
  );
  one("#view-0").click();
  expect("an identical view", await pictures(), "reference 390, candidate 390");
  await press("ArrowRight");
  await modesAndZoom();
  await findingsAndFilters();
  const light = getComputedStyle(document.body).backgroundColor;
  await navigate(() => (location.hash = "view=900&mode=diff&theme=dark"));
  expect("a deep link", await pictures(), "diff 900");
  expect("dark", getComputedStyle(document.body).backgroundColor === light, false);
  await press("?");
  expect("help", texts("dialog"), /next finding/);
}

export async function hostileText() {
  expect("elements from text", document.querySelectorAll("#evil").length, 0);
  expect("title", texts("h1"), "<img id=evil>.html against a.html");
  expect("finding", texts("#finding-1"), /<\/script><!--<img id=evil>/);
  expect("controls", texts(".side").includes("\x1b"), false);
}

export async function suite() {
  expect("tiles", texts(".tile"), /Cases passed1 of 2\|Mean score.*Median.*9 in 10/);
  expect("tags", texts(".columns"), /diagrams.*charts/);
  expect("gate", texts(".card pre"), /3 tests failed/);
  expect("worst first", texts(".cases a"), "diagram|chart");
  type("#search", "charts");
  await one(".cases a").click();
  expect("a case", await pictures(), /^reference 640, candidate 640/);
  await navigate(() => (location.hash = "case=chart"));
  await press("p");
  expect("the case before", texts("h1"), "diagram");
  await press("u", "f");
  expect("failing cases", texts(".cases a"), "diagram");
}

export async function loops() {
  expect("outcomes", texts("main > .table .badge"), "exhausted|converged");
  expect("charts", texts(".columns h2"), "distance against round|score against round|score against seconds");
  expect("a point for the start and each round", all(".chart circle").length, 12);
  type("#target", "1.5");
  expect("another score", texts(".milestones th"), /\|2%\|1\.5%\|0%$/);
  expect("its cost", texts(".milestones td:nth-last-child(2)"), /^not reached\|.* s round 1$/);
}

/** @param {() => Promise<void>} scenario */
export async function visit(scenario) {
  let ending = "Failed";
  try {
    await scenario();
    ending = "Done";
  } catch (error) {
    reportError(error);
  }
  document.documentElement.replaceWith(
    new DOMParser().parseFromString(`<h1 id=end>${ending}`, "text/html").documentElement,
  );
}
