//! Pictures, drawings and PDFs, alone and in a suite that was locked on Linux.

use crate::samples::{card_svg, deck};
use crate::support::Scratch;

#[test]
fn drawings_and_their_pictures_are_compared() {
    let scratch = Scratch::new();
    scratch.write("my café/1.svg", card_svg(1)).write("2.svg", card_svg(2));
    scratch.run("render 'my café/1.svg' --out one").exits(0);
    scratch.run("render 2.svg --out two").exits(0);
    scratch.run("compare one/400.png 'my café/1.svg'").exits(0);
    scratch.run("compare one/400.png two/400.png --report").exits(1).says("80px too far right");
    assert!(scratch.path("fidelis-out/400.diff.png").is_file() && scratch.path("fidelis-out/report.html").is_file());
}

#[test]
fn a_lost_page_of_a_pdf_is_found() {
    let scratch = Scratch::new();
    scratch.write("whole.pdf", deck(&[1, 2, 3])).write("short.pdf", deck(&[1, 3]));
    scratch.run("render whole.pdf --out pages").exits(0);
    scratch.run("compare whole.pdf pages").exits(0);
    scratch.run("compare whole.pdf short.pdf").exits(1).says("page 2 of the reference is missing");
}

#[test]
fn a_suite_that_was_locked_on_linux_checks_and_locks_alike_with_any_line_ends() {
    let scratch = Scratch::new();
    scratch.copy("tests/portable/suite", ".");
    for name in ["fidelis.toml", "fidelis.lock", "corpus/shop/cart.svg", "baselines/ceilings.toml"] {
        scratch.write(name, scratch.read(name).replace('\r', "").replace('\n', "\r\n"));
    }
    let files = || scratch.read("fidelis.lock").replace('\r', "").split_once("[files]").unwrap().1.to_owned();
    let locked = files();
    scratch.run("check").exits(1).says("shop/cart");
    scratch.run("check --baseline").exits(0);
    scratch.run("lock").exits(0);
    assert_eq!(files(), locked);
    scratch.edit("corpus/shop/cart.svg", "#222", "#333").run("check").exits(2).says("corpus/shop/cart.svg changed");
}
