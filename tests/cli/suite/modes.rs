//! Other locales, time zones and media, alone and as the modes of a suite.

use super::column;
use crate::support::{Scratch, page, table};

/// With `flags`, a page shows the value of `expression` as `wanted`. Without them, it does not.
fn shows(flags: &str, expression: &str, wanted: &str) {
    let scratch = Scratch::new();
    scratch.write("asks.html", page(&format!("<p><script>document.write({expression})</script>"), ""));
    scratch.write("says.html", page(&format!("<p>{wanted}"), ""));
    scratch.run(&format!("compare says.html asks.html --widths 400 --trials 0 {flags}")).exits(0);
    scratch.run("compare says.html asks.html --widths 400 --verdict-only").exits(1);
}

table! { shows;
    a_locale: "--locale de-CH", "navigator.language, ' ', new Date().toLocaleDateString(undefined, { month: 'long' })", "de-CH Januar";
    a_time_zone: "--timezone Asia/Tokyo", "new Date().getHours(), ' ', Temporal.Now.plainTimeISO().hour", "21 21";
    reduced_motion: "--reduced-motion", "matchMedia('(prefers-reduced-motion)').matches", "true";
    forced_colors: "--forced-colors", "matchMedia('(forced-colors)').matches", "true";
    print: "--print", "matchMedia('print').matches", "true";
}

#[test]
fn an_unknown_zone_or_locale_is_refused() {
    let scratch = Scratch::new();
    scratch.write("a.html", page("", ""));
    scratch
        .run("render a.html --widths 400 --timezone Mars/Olympus --out o")
        .exits(2)
        .says("\"Mars/Olympus\" is no time zone");
    scratch.run("render a.html --widths 400 --locale german --out o").exits(2).says("\"german\" is no locale");
}

#[test]
fn modes_make_a_case_of_each_state_and_story() {
    let scratch = Scratch::new();
    let css = "@media (prefers-color-scheme: dark) { body { background: #123; color: #fff } }";
    scratch.write("home.html", page("<button>Order</button>", css));
    scratch.write("built/index.json", r#"{"entries": {"card": {"type": "story"}}}"#);
    scratch.write(
        "built/iframe.html",
        page("<script>document.write(new URLSearchParams(location.search).get('globals'))</script>", ""),
    );
    let settings = "widths = [400]\n[[mode]]\nname = 'dark'\ndark = true\n\
        [[case]]\nreference = 'recordings/home.recording.json'\ncandidate = 'home.html'\n\
        [[case.state]]\nname = 'hover'\nsteps = ['hover button']\n\
        [[case]]\nreference = 'recordings/stories'\nstorybook = 'built'\n[[case.mode]]\nname = 'sea'\nglobals = 'theme:sea'";
    scratch.write("fidelis.toml", settings).run("lock").exits(0);
    scratch.run("record").exits(0);
    assert!(scratch.read("recordings/stories/card@sea.recording.json").contains("theme:sea"));
    let run = scratch.edit("home.html", "#123", "#720").run("check --trials 0 --json").exits(1).json();
    assert_eq!(
        column(&run["cases"], "name"),
        ["home", "home@dark", "home@hover", "home@hover@dark", "stories/card", "stories/card@sea"]
    );
    assert_eq!(column(&run["cases"], "verdict"), ["pass", "fail", "pass", "fail", "pass", "pass"]);
}

#[test]
fn advice_in_one_mode_edits_only_the_rules_of_that_mode() {
    let scratch = Scratch::new();
    let css = "p{color:#223}\n@media (prefers-reduced-motion){h1{color:#a12}p{font-weight:700}}";
    let case = "[[case]]\nreference = 'recordings/home.recording.json'\ncandidate = 'home.html'";
    scratch.write("home.html", page("<p>Pears keep until March</p>", css));
    scratch.write("fidelis.toml", format!("widths = [400]\n[[mode]]\nname = 'calm'\nreduced_motion = true\n{case}"));
    scratch.run("lock").exits(0);
    scratch.run("record").exits(0);
    scratch.edit("home.html", "#a12", "#12a").run("check").exits(1).says("change `color:#12a`");
    scratch
        .edit("home.html", "#12a}p{font-weight:700}", "#a12}")
        .run("check")
        .exits(1)
        .says("weight 700")
        .omits("tried");
}
