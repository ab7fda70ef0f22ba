//! Keeps the source laid out as `docs/architecture.md` says: imports run one way at every level of the module tree,
//! and a type's methods are in the type's file.

#![allow(clippy::unwrap_used)]

mod modules;
mod rules;

use std::path::Path;

use modules::Crate;

/// Each crate, with its folder.
fn crates() -> Vec<(String, Crate)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let members = std::fs::read_dir(root.join("crates")).unwrap().map(|entry| entry.unwrap().path());
    members
        .chain([root.into()])
        .map(|folder| (folder.display().to_string(), Crate::read(&folder.join("src"))))
        .collect()
}

/// What breaks a rule in any crate.
fn breaches(rule: fn(&Crate) -> Vec<String>) -> Vec<String> {
    crates()
        .iter()
        .flat_map(|(name, tree)| rule(tree).into_iter().map(move |breach| format!("{name}: {breach}")))
        .collect()
}

#[track_caller]
fn assert_none(found: &[String], advice: &str) {
    assert!(found.is_empty(), "{advice}:\n{}", found.join("\n"));
}

#[test]
fn no_modules_import_each_other() {
    assert_none(&breaches(rules::circles), "these imports form circles; move what is shared into a file of its own");
}

#[test]
fn methods_are_in_the_file_of_their_type() {
    assert_none(&breaches(rules::stray_impls), "these `impl` blocks are not with their types");
}

fn crate_of(files: &[(&str, &str)]) -> Crate {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    Crate::read(folder.path())
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    for (code, is_circle) in [
        ("use super::b::B;", true),
        ("use crate::Exported as Other;", true),
        ("use crate::outer::{self}; fn f(_: outer::b::B) {}", true),
        ("use super::*; fn f(_: b::B) {}", true),
        ("fn f() { println!(\"{}\", crate::outer::b::B::NAME) }", true),
        ("mod inner { fn f() { use crate::Exported; } }", true),
        ("use super::Own;", true),
        ("use super::c::C;", false),
        ("use std::fmt::Write; fn f(b: u8) -> u8 { b }", false),
        ("#[cfg(test)] mod tests { use crate::Exported; }", false),
    ] {
        let source = format!(
            "pub use outer::b::B as Exported;
             mod outer {{
                 pub struct Own(b::B);
                 mod a {{ pub struct A; {code} }}
                 mod b {{ pub struct B(super::a::A); }}
                 mod c {{ pub struct C; }}
             }}"
        );
        let found = rules::circles(&crate_of(&[("lib.rs", &source)]));
        assert_eq!(!found.is_empty(), is_circle, "{code}: {found:?}");
    }
}

#[test]
fn a_stray_impl_is_found() {
    let tree = crate_of(&[
        ("lib.rs", "mod low; mod high;"),
        ("low.rs", "pub struct Low; impl Low {}"),
        ("high.rs", "use crate::low::Low; impl Low {} impl Clone for Low {}"),
    ]);

    assert_eq!(rules::stray_impls(&tree), ["high has `impl Low`; move it to low"]);
}
