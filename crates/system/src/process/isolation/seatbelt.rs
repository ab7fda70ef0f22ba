//! Confinement by `sandbox-exec` on macOS.

use std::ffi::OsString;

use super::rules::{Access, Rules};

/// The arguments to put before a command. In a profile the last matching rule wins, so deeper paths come later. Paths
/// are passed as parameters, which need no quoting.
pub(super) fn wrapper(rules: &Rules) -> Vec<OsString> {
    let mut words = vec![OsString::from("/usr/bin/sandbox-exec")];
    let mut profile = String::from("(version 1)(allow default)");
    for (index, (path, access)) in rules.iter().enumerate() {
        let mut parameter = OsString::from(format!("P{index}="));
        parameter.push(path);
        words.extend(["-D".into(), parameter]);
        let verb = |needed: Access| if *access >= needed { "allow" } else { "deny" };
        for (needed, operation) in [(Access::Read, "file-read-data"), (Access::Write, "file-write*")] {
            profile += &format!("({} {operation} (subpath (param \"P{index}\")))", verb(needed));
        }
    }
    words.extend(["-p".into(), profile.into()]);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deepest_path_comes_last_and_no_path_enters_the_profile() {
        let rules = Rules::from([("/a \")/holdout".into(), Access::None), ("/a \")".into(), Access::Read)]);
        let profile = concat!(
            r#"(version 1)(allow default)"#,
            r#"(allow file-read-data (subpath (param "P0")))(deny file-write* (subpath (param "P0")))"#,
            r#"(deny file-read-data (subpath (param "P1")))(deny file-write* (subpath (param "P1")))"#,
        );
        assert_eq!(wrapper(&rules)[1..], ["-D", "P0=/a \")", "-D", "P1=/a \")/holdout", "-p", profile]);
    }
}
