//! The page that is drawn is the page that was asked for.

use super::web::Web;
use super::{html, pair, problems, table};
use crate::support::Scratch;

/// `b.html` is a login form, and `address` leads there.
fn is_named_and_never_frozen_quietly(address: &str, script: &str) {
    let scratch = pair(&format!("NOTE<script>{script}</script>"), "<p>Sign in");
    let web = Web::serve(&scratch);
    let url = web.url(address);
    let found = problems(&scratch.run(&format!("compare {url} {url} --widths 400 --json")).exits(2));
    assert!(
        found[0].starts_with("reference redirect spoils") && found[0].contains("redirects to /b.html"),
        "{found:?}"
    );
    scratch.run(&format!("-C suite init {url} new.html --widths 400")).exits(2).says("redirects to /b.html");
    assert!(!scratch.path("suite/fidelis.toml").exists());
}

table! { is_named_and_never_frozen_quietly;
    by_the_server: "a.html?to=/b.html", "";
    by_a_script: "a.html", "setTimeout(()=>location='b.html?next=a',500)";
    by_a_router: "a.html", "history.replaceState(0,'','/b.html')";
}

#[test]
fn a_folders_page_is_at_the_root_path() {
    let scratch = pair("<p>/", "");
    scratch.write("site/index.html", html("<p><script>document.write(location.pathname)</script>"));
    for page in ["site", "site/index.html"] {
        scratch.run(&format!("compare a.html {page} --widths 400 --rule exact")).exits(0).omits("redirect");
    }
}

#[test]
fn a_frozen_copy_that_lacks_what_an_event_stream_brought_is_refused() {
    let scratch = Scratch::new();
    let script = "const news=new EventSource('news.events');news.onmessage=e=>{news.close();n.textContent=e.data}";
    scratch.write("news.events", "data: The quinces are in, and the press runs on Friday.\n\n");
    scratch.write("a.html", html(&format!("<p id=n></p><script>{script}</script>")));
    let web = Web::serve(&scratch);
    let ran = scratch.run(&format!("-C suite init {} new.html --widths 400", web.url("a.html")));
    ran.exits(2).says("the frozen copy differs from the live page").says("EventSource");
}
