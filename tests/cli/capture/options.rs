//! What the user can say about how pages are drawn.

use super::samples::FAMILY;
use super::web::Web;
use super::{compare, html, pair, table};

/// The pages differ, but not under the flags.
fn reconciles(flags: &str, reference: &str, candidate: &str) {
    let scratch = pair(reference, candidate);
    compare(&scratch, "").exits(1);
    compare(&scratch, flags).exits(0);
}

fn is_refused(flags: &str, words: &str) {
    compare(&pair("NOTE", "NOTE"), flags).exits(2).says(words);
}

table! { reconciles;
    ignored_selector: "--ignore-selector '#n'", "FARNOTE", "FAR<p id=n>Plums ripen in August.";
    one_element: "--element '#n'", "NOTE", "FARNOTE<p>More";
    added_css: "--css '#n{color:blue}'", "NOTE", "NOTE<style>#n{color:red}</style>";
    awaited_selector: "--wait-for '#n'", "NOTE", "<script>setTimeout(()=>document.body.insertAdjacentHTML('beforeend',`NOTE`),20000)</script>";
    dark_scheme: "--dark", "NOTE<style>#n{color:red}</style>", "NOTE<style>@media(prefers-color-scheme:dark){#n{color:red}}</style>";
    pixel_ratio: "--scale 2", "<img src=blue.svg width=40 height=40>", "<img srcset='red.svg 1x,blue.svg 2x' width=40 height=40>";
    viewport_height: "--height 500", "<p style=height:500px;background:red>", "<p style=height:100vh;background:red>";
    cookie: "--cookie fruit=pear", "<p>fruit=pear", "<p><script>document.write(document.cookie)</script>";
}

table! { is_refused;
    element_that_is_not_there: "--element '#gone'", "#gone matches nothing";
    awaited_selector_that_never_comes: "--wait-for '#gone' --timeout 10", "#gone matches nothing";
    text_that_is_no_selector: "--ignore-selector 'p['", "no CSS selector";
    browser_that_is_not_there: "--browser ./no-browser", "apt install";
    program_that_is_no_browser: "--browser false", "did not start as a browser";
    folder_without_fonts: "--fonts .", "holds no fonts";
}

#[cfg(not(feature = "attach"))]
#[test]
fn attaching_needs_its_feature() {
    let scratch = pair("NOTE", "NOTE");
    let address = Web::serve(&scratch).url("").replace("http", "ws");
    compare(&scratch, &format!("--browser {address}")).exits(2).says("--features attach");
}

#[test]
fn supplied_fonts_reach_the_browser_and_resvg() {
    let text = |family| format!("<text y='20' font-family='{family}'>Wig</text>");
    let scratch = pair(
        "<p style=\"font-family:'DejaVu Sans Mono'\">Text",
        &format!("<p style=\"font-family:'{FAMILY}'\">Text<!--face.woff-->"),
    );
    scratch
        .write("a.svg", super::samples::svg(&text("DejaVu Sans Mono")))
        .write("b.svg", super::samples::svg(&text(FAMILY)));
    for sources in ["a.html b.html --widths 400", "a.svg b.svg"] {
        scratch.run(&format!("compare {sources} --rule exact")).exits(1).says("is not installed");
        scratch.run(&format!("compare {sources} --rule exact --fonts .")).exits(0).omits("is not installed");
    }
}

#[test]
fn headers_and_cookies_go_to_the_pages_own_origin_alone() {
    let scratch = pair("<img src=red.svg>", "");
    let (own, other) = (Web::serve(&scratch), Web::serve(&scratch));
    let picture = other.url("red.svg");
    scratch.write("b.html", html(&format!("<img src='x?to={picture}'><img hidden src={picture}?direct>")));
    let url = own.url("b.html").replace("://", "://me:sesame@");
    let flags = "--widths 400 --json --header 'X-Key: sesame' --cookie key=sesame";
    scratch.run(&format!("compare a.html {url} {flags}")).exits(0).omits("sesame");
    let first = own.requests()[0].to_lowercase();
    assert!(["x-key: sesame", "key=sesame", "authorization: basic"].iter().all(|sent| first.contains(sent)), "{first}");
    let strayed = other.requests().concat().to_lowercase();
    assert!(
        other.requests().len() >= 2 && !strayed.contains("sesame") && !strayed.contains("authorization"),
        "{strayed}"
    );
}

#[test]
fn each_slide_of_a_deck_is_a_page_even_if_it_shows_one_at_a_time() {
    let deck =
        "<style>section{width:320px;height:180px;background:gold}</style><section>One</section><section>Two</section>";
    let scratch = pair(deck, &format!("{deck}<style>section+section{{display:none}}</style>"));
    let report = scratch.run("compare a.html b.html --slides section --rule exact --json").exits(0).json();
    assert_eq!((&report["views"][1]["page"], &report["views"][1]["width"]), (&2.into(), &320.into()));
    scratch.edit("b.html", "Two", "Too").run("compare a.html b.html --slides section").exits(1);
}
