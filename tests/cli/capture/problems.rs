//! What should have been drawn and was not is named, with its side. What nobody would see is not.

use super::web::Web;
use super::{compare, html, pair, problems, table};

/// The page has this one problem, which makes it no reference unless that is accepted.
fn spoils(page: &str, kind: &str, words: &str) {
    let scratch = pair(page, "NOTE");
    let found = problems(&compare(&scratch, "--json").exits(2));
    assert!(
        matches!(&found[..], [one] if one.starts_with(&format!("reference {kind} spoils")) && one.contains(words)),
        "{found:?}"
    );
}

fn warns(page: &str, kind: &str, words: &str) {
    let found = problems(&compare(&pair(page, page), "--json").exits(0));
    assert!(
        matches!(&found[..], [one] if one.starts_with(&format!("both {kind} warning")) && one.contains(words)),
        "{found:?}"
    );
}

fn is_harmless(page: &str) {
    assert_eq!(problems(&compare(&pair(page, page), "--json").exits(0)), [""; 0]);
}

table! { spoils;
    missing_font: "NOTE<style>@font-face{font-family:Brand;src:url(gone.woff2)}#n{font-family:Brand}</style>", "font", "Brand did not load: gone.woff2 is missing";
    damaged_font: "NOTE<style>@font-face{font-family:Brand;src:url(junk.bin)}#n{font-family:Brand}</style>", "font", "junk.bin is not a font";
    missing_icon_font: "NOTE<style>@font-face{font-family:Icons;src:url(gone.woff2)}#n::before{font-family:Icons;content:'\\e001'}</style>", "font", "Icons did not load";
    missing_picture: "<img src=gone.png>", "image", "gone.png is missing";
    missing_picture_without_a_box: "<img src=gone.png alt=''>", "image", "gone.png is missing";
    damaged_picture: "<img src=junk.bin>", "image", "junk.bin is not a picture";
    picture_that_is_cut_off: "<img src=cut.jpg>", "image", "cut.jpg is not a picture that the browser can read, or is cut off";
    background_that_is_cut_off: "<p style=background:url(cut.png)>", "image", "cut.png is not a picture";
    missing_background: "<p style=background:url(gone.png)>", "image", "gone.png is missing";
    damaged_background: "<p style=background:url(junk.bin)>", "image", "junk.bin is not a picture";
    missing_object: "<object data=gone.png></object>", "image", "gone.png is missing";
    missing_sprite: "<svg><use href=gone.svg#a /></svg>", "image", "gone.svg is missing";
    missing_picture_in_a_frame: "<iframe srcdoc='<img src=gone.png>'></iframe>", "image", "gone.png is missing";
    missing_frame: "<iframe src=gone.html></iframe>", "http", "gone.html is missing";
    missing_stylesheet: "<link rel=stylesheet href=gone.css>", "stylesheet", "gone.css is missing";
    missing_import: "<style>@import 'gone.css';</style>", "stylesheet", "gone.css is missing";
    redirect_to_nothing: "<script>location='gone.html'</script>", "http", "gone.html is missing";
}

table! { warns;
    family_that_the_system_lacks: "<p style='font-family:Nowhere Sans,serif'>Text", "font", "Nowhere Sans is not installed";
    several_families_that_the_system_lacks: "<p style=font-family:Nowhere>A<p style=font-family:Elsewhere>B", "font", "Elsewhere, Nowhere are not installed";
    face_that_only_names_a_lacking_family: "NOTE<style>@font-face{font-family:Alias;src:local(Nowhere)}#n{font-family:Alias}</style>", "font", "Alias is not installed";
    missing_script: "<script src=gone.js></script>", "script", "gone.js is missing";
    script_that_throws: "<script>setTimeout(()=>{throw new Error('No pears')})</script>", "script", "No pears";
}

table! { is_harmless;
    empty_urls: "<p style=\"background:url('')\">A<img src='data:,' alt=B><img src='#' alt=C><img src=about:blank alt=D><p style=background:url(data:,)>E";
    drawing_without_a_size: "<img src=\"data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'/>\">";
    missing_favicon: "<link rel=icon href=gone.ico>";
    missing_counting_pixel: "<img src=gone.gif width=1 height=1><script>new Image().src='gone.png'</script>";
    missing_picture_that_is_not_shown: "<img src=gone.png hidden><p style=display:none;background:url(gone.jpg)>";
    missing_sheet_for_print: "<link rel=stylesheet media=print href=gone.css>";
    missing_font_that_is_not_used: "<style>@font-face{font-family:Brand;src:url(gone.woff2)}</style>";
    missing_first_font_source: "NOTE<style>@font-face{font-family:Brand;src:url(gone.woff2),url(face.ttf)}#n{font-family:Brand}</style>";
    missing_font_for_other_letters: "NOTE<style>@font-face{font-family:Brand;src:url(face.ttf)}@font-face{font-family:Brand;src:url(gone.woff2);unicode-range:U+400-4FF}#n{font-family:Brand}</style>";
    families_with_a_stand_in: "<p style=font-family:Helvetica>A<p style='font-family:-apple-system,Nowhere'>B";
}

#[test]
fn a_spoiled_candidate_is_measured_and_a_spoiled_reference_only_when_accepted() {
    let scratch = pair("NOTE", "NOTE<img src=gone.png>");
    assert!(problems(&compare(&scratch, "--json").exits(1))[0].starts_with("candidate image spoils"));
    scratch.run("compare b.html a.html --widths 400 --accept-problems").exits(1).says("gone.png");
}

#[test]
fn an_http_error_is_no_page() {
    let scratch = pair("NOTE", "NOTE");
    let web = Web::serve(&scratch);
    scratch.run(&format!("compare {} b.html --widths 400", web.url("a.html?500"))).exits(2).says("HTTP 500");
    scratch.run(&format!("compare a.html {} --widths 400", web.url("gone.html"))).exits(1).says("HTTP 404");
}

#[test]
fn a_request_that_is_never_answered_is_named_and_the_page_drawn_without_it() {
    let scratch = pair("NOTE", "");
    let web = Web::serve(&scratch);
    let (sheet, poll) = (web.url("late.css?never"), web.url("poll?never"));
    scratch.write("b.html", html(&format!("NOTE<script>fetch('{poll}')</script><link rel=stylesheet href={sheet}>")));
    let found = problems(&compare(&scratch, "--timeout 15 --json"));
    assert!(
        matches!(&found[..], [first, rest @ ..] if first.contains("stylesheet spoils") && first.contains("no answer")
            && rest.iter().all(|other| other.contains("warning"))),
        "{found:?}"
    );
}

/// Two pages that differ only in letters that no font has, and so draw the same boxes.
fn lacks_glyphs(body: &str) {
    let scratch = pair(&body.replace("WORD", "\u{16e40}\u{16e41}"), &body.replace("WORD", "\u{16e42}\u{16e43}"));
    let found = problems(&compare(&scratch, "--json").exits(2));
    assert!(found[0].starts_with("reference glyph spoils"), "{found:?}");
}

table! { lacks_glyphs;
    missing_glyphs_in_text: "<p>WORD";
    missing_glyphs_in_a_field: "<input value=WORD>";
    missing_glyphs_in_generated_content: "<style>p::after{content:'WORD'}</style><p>";
}

#[test]
fn the_common_scripts_are_drawn() {
    let words = "<p>Груши Αχλάδια אגסים كمثرى नाशपाती ลูกแพร์ 梨子 なし 배";
    assert_eq!(problems(&compare(&pair(words, words), "--json").exits(0)), [""; 0]);
}

#[test]
fn polyfills_do_not_break_the_capture() {
    let polyfills = "<script>const refuse=()=>{throw Error('polyfill')};window.getComputedStyle=refuse;\
        Element.prototype.matches=Element.prototype.closest=Document.prototype.querySelectorAll=refuse</script>";
    compare(&pair("NOTE", &format!("NOTE{polyfills}")), "").exits(0);
}
