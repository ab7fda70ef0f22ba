//! Spots reported commands that try to get at the reference or the holdout.

use std::path::Path;

use super::paths::resolved;

/// The first word of `command` that names a reference's host, a hidden path or `fidelis holdout`. Relative paths start
/// at `workspace`.
pub(crate) fn forbidden_word(
    command: &str,
    workspace: &Path,
    urls: &[String],
    is_hidden: impl Fn(&Path) -> bool,
) -> Option<String> {
    let host =
        |url: &String| Some(url::Url::parse(url).ok()?[url::Position::BeforeHost..url::Position::AfterPort].to_owned());
    let hosts: Vec<_> = urls.iter().filter_map(host).filter(|host| !host.is_empty()).collect();
    let words: Vec<_> =
        command.split(|c: char| c.is_whitespace() || "\"'`;|&<>()=,\\".contains(c)).filter(|w| !w.is_empty()).collect();
    let before = [""].into_iter().chain(words.iter().copied());
    before.zip(&words).find_map(|(before, word)| {
        let address = word.split_once("//").map_or(*word, |(_, rest)| rest);
        let authority = address.split(['/', '?', '#']).next().unwrap_or_default().trim_start_matches("www.");
        // A rebuilt page may well link to where the original does.
        let is_host = before != "href" && hosts.iter().any(|host| host.trim_start_matches("www.") == authority);
        let is_holdout = before.ends_with("fidelis") && *word == "holdout";
        let path = resolved(&workspace.join(word.trim_start_matches("file://")));
        (is_host || is_holdout || is_hidden(&path)).then(|| (*word).to_owned())
    })
}

#[cfg(test)]
mod tests {
    use fidelis_system::process::{Confinement, Mechanism};

    use super::*;

    #[test]
    fn commands_that_name_the_reference_are_told_from_those_that_do_not() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |path: &str| resolved(&scratch.path().join(path));
        ["holdout/777.png", "holdout/shown/1.png"]
            .iter()
            .for_each(|file| fidelis_system::files::write(&at(file), "").unwrap());
        let (hidden, read_only) = (vec![at("holdout")], vec![at("holdout/shown")]);
        let confinement =
            Confinement { hidden, read_only, writable: Vec::new(), write_limit: None, mechanism: Mechanism::None };
        for (command, named) in [
            ("bash -lc 'curl -s https://shop.example/a.css'", Some("https://shop.example/a.css")),
            ("wget shop.example", Some("shop.example")),
            ("cat<../site/../holdout/777.png", Some("../site/../holdout/777.png")),
            ("/bin/fidelis holdout --reveal", Some("holdout")),
            ("echo '<a href=\"https://shop.example/about\">' >index.html", None),
            ("curl https://workshop.example", None),
            ("ls holdout .. ../holdout/shown/1.png && fidelis check", None),
        ] {
            let urls = ["https://www.shop.example/home".to_owned()];
            assert_eq!(forbidden_word(command, &at("site"), &urls, confinement.hides()).as_deref(), named, "{command}");
        }
    }
}
