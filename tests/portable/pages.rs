//! The browser is found, started and given local files.

use crate::support::Scratch;

#[test]
fn a_page_is_compared_and_repaired() {
    let scratch = Scratch::new();
    for (site, color) in [("original", "#264653"), ("my site", "#c1121f")] {
        scratch.write(
            &format!("{site}/index.html"),
            "<!doctype html><link rel=stylesheet href=css/site.css><h1>Orchard notes</h1>",
        );
        scratch.write(&format!("{site}/css/site.css"), format!("h1 {{ color: {color} }}\n"));
    }
    scratch.run("compare original 'my site' --widths 400").exits(1).says("my site/css/site.css:1");
    scratch.run("fix original 'my site' --widths 400 --write").exits(0).says("--- a/my site/css/site.css");
    scratch.run("init original 'my site' --widths 400").exits(0);
    scratch.run("check").exits(0);
}
