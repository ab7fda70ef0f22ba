//! Steps reach a page as a visitor's input would, and one that fails is named.

use super::{compare, html, pair, problems};
use crate::support::{Ran, table};

/// Says what it is given, in the paragraph that the reference has from the start.
const LOG: &str = "<p id=log></p><script>const say=words=>log.append(words)</script>";

/// After the `steps`, `markup` has said `words`. The controls are made transparent, so only the words are compared.
fn says(markup: &str, steps: &str, words: &str) {
    let scratch = pair("", "");
    let silent = LOG.replace("log.append(words)", "0").replace("<p id=log>", &format!("<p id=log>{words}"));
    let controls = format!("<div style=opacity:0>{markup}</div>");
    scratch.write("a.html", html(&format!("{silent}{controls}"))).write("b.html", html(&format!("{LOG}{controls}")));
    compare(&scratch, steps).exits(0);
}

table! { says;
    a_click_is_trusted: "<button id=b onclick='say(event.isTrusted+event.pointerType)'>Go</button>", "--step 'click #b'", "truemouse";
    a_click_on_a_phone_is_a_tap: "<meta name=viewport content=width=device-width><button id=b onclick=say(event.pointerType)>Go</button>",
        "--mobile --step 'click #b'", "touch";
    a_tap_reaches_a_page_that_is_zoomed_out: "<button id=b style=margin-left:700px onclick=say(event.pointerType)>Go</button>",
        "--mobile --step 'click #b'", "touch";
    an_element_is_found_by_its_words: "<p>Sign in later <b onclick=say(1)>Sign in now</b> <i onclick=say(2)>Sign  In</i>",
        "--step 'click text=sign in'", "2";
    an_element_far_down_is_scrolled_to: "FAR<a id=b onclick='say(scrollY>0)'>Go</a>", "--step 'click #b'", "true";
    the_first_visible_match_is_taken: "<b hidden onclick=say(1)>A</b><b onclick=say(2)>B</b>", "--step 'click b'", "2";
    a_shadow_tree_is_searched: "<div><template shadowrootmode=open><u onclick=say(1)>Go</u></template></div>", "--step 'click u'", "1";
    a_late_element_is_waited_for: "<b hidden id=b onclick=say(1)>Go</b><script>setTimeout(()=>b.hidden=false,20000)</script>",
        "--step 'click #b'", "1";
    hovering_sends_events: "<b id=b onmouseenter=say(1)>Go</b>", "--step 'hover #b'", "1";
    typing_replaces_the_value: "<input id=f value=Fig oninput=say(this.value)>", "--step 'fill #f Ripe pears'", "Ripe pears";
    a_field_can_be_emptied: "<input id=f value=Fig oninput=say(this.value.length)>", "--step \"fill #f ''\"", "0";
    a_date_is_picked: "<input id=f type=date onchange=say(this.value)>", "--step 'fill #f 2025-03-04'", "2025-03-04";
    enter_submits_a_form: "<form onsubmit='say(f.value);return false'><input id=f></form>",
        "--step 'focus #f' --step 'press x' --step 'press Enter'", "x";
    tab_moves_the_focus: "<input onfocus=say(1)><input id=f>", "--step 'press #f Shift+Tab'", "1";
    an_option_is_picked_by_its_label: "<select id=s onchange=say(this.value)><option>Fig<option value=p>Ripe pear</select>",
        "--step 'select #s Ripe pear'", "p";
    scrolling_tells_the_page: "<a onclick='self.onscroll=()=>{self.onscroll=null;say(1)}'>Go</a>FAR<b>End</b>", "--step 'click a' --step 'scroll b'", "1";
    waiting_runs_the_clock: "<script>setTimeout(say,40000,1)</script>", "--step 'wait 45s'", "1";
    the_wait_for_selector_comes_after_the_steps: "<b id=b onclick='setTimeout(()=>{say(1);b.className=`done`},30000)'>Go</b>",
        "--step 'click #b' --wait-for .done", "1";
}

#[test]
fn steps_go_on_in_the_page_that_a_link_leads_to() {
    let scratch = pair("<a href=c.html>On</a>", "<a href=d.html>On</a>");
    let next = |words: &str| html(&format!("<button onclick='this.after(`{words}`)'>More</button>"));
    scratch.write("c.html", next("Quinces")).write("d.html", next("Medlars"));
    compare(&scratch, "--step 'click a'").exits(0);
    let ran = compare(&scratch, "--step 'click a' --step 'click button' --json").exits(1).says("Medlars");
    assert_eq!(problems(&ran), [""; 0]);
}

#[test]
fn every_width_starts_from_a_fresh_page() {
    let scratch = pair("<b>Open</b>", "<b onclick='this.after(++n>1?`again`:``)'>Open</b><script>n=0</script>");
    scratch.run("compare a.html b.html --widths 300,320,340,360,380,400 --step 'click b'").exits(0);
}

#[test]
fn hovering_is_seen_in_the_capture_of_a_scrolled_page() {
    let scratch = pair("FAR<a style=color:#c00>Book</a>FAR", "<style>a:hover{color:#c00}</style>FAR<a>Book</a>FAR");
    compare(&scratch, "--step 'hover a'").exits(0);
}

fn fails_in_the_candidate(candidate: &str, flags: &str, words: &str) {
    let scratch = pair("<button id=b onclick=m.hidden=false>Go</button><p id=m hidden>Menu", candidate);
    let ran = compare(&scratch, &format!("--step 'click #b' --json {flags}")).exits(1);
    assert_eq!(problems(&ran)[0], format!("candidate step spoils: step 1, `click #b`, failed: {words}"));
}

table! { fails_in_the_candidate;
    a_missing_element: "<button>Go</button><p>Menu", "", "nothing matches";
    a_hidden_element: "<button id=b hidden>Go</button>", "--wait-for p", "its element is hidden";
    a_disabled_element: "<button id=b disabled>Go</button><p id=m hidden>Menu", "--element '#m'", "it is disabled";
    a_covered_element: "<button id=b>Go</button><div class=veil style=position:fixed;inset:0></div>", "", "div.veil lies over it";
}

#[test]
fn a_step_that_fails_in_the_reference_cannot_be_accepted() {
    compare(&pair("NOTE", "NOTE"), "--step 'fill #n Pears' --accept-problems")
        .exits(2)
        .says("`fill #n`")
        .omits("Pears");
}

#[test]
fn a_wrong_step_is_a_wrong_call() {
    let scratch = pair("<input>", "<input>");
    compare(&scratch, "--step 'tap a'").exits(2).says("write click");
    compare(&scratch, "--step 'click a['").exits(2).says("no CSS selector");
    compare(&scratch, "--step 'fill input $ORCHARD_KEY'").exits(2).says("ORCHARD_KEY");
    let mut command =
        scratch.command(&["compare", "a.html", "b.html", "--widths", "400", "--step", "fill input $ORCHARD_KEY"]);
    Ran::of(command.env("ORCHARD_KEY", "Pears")).exits(0);
}
