//! The names of cases.

use std::path::Path;

use fidelis_source::{RECORDING_SUFFIX, Source};

/// Refuses a name that could not be a folder within `fidelis-out/`.
pub(crate) fn validate_name(name: &str) -> Result<(), String> {
    if name.split(std::path::is_separator).any(|part| part.trim().is_empty() || part.starts_with('.'))
        || name.contains(char::is_control)
    {
        return Err(format!("{name:?} cannot name a case; use plain words, such as \"home\" or \"shop/cart\""));
    }
    Ok(())
}

/// The name that a case takes from its reference: `home` for `home.html` or `home/index.html`, and for a URL the last
/// word of its path.
pub(crate) fn default_name(reference: &Source) -> String {
    let text = reference.to_string();
    let text = text.strip_suffix(RECORDING_SUFFIX).unwrap_or(&text);
    let address = text.split(['?', '#']).next().filter(|_| reference.path().is_none()).unwrap_or(text);
    let stems = address.rsplit('/').map(|part| Path::new(part).file_stem().unwrap_or_default().to_string_lossy());
    let mut words = stems.map(|stem| stem.replace(|c: char| !c.is_alphanumeric() && c != '_', "-"));
    let word = words.find(|word| word.contains(char::is_alphabetic) && word != "index");
    word.map_or("page".into(), |word| word.trim_matches('-').into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_named_after_its_reference() {
        for (reference, name) in [
            ("old/Home page.html", "Home-page"),
            ("shop/index.html", "shop"),
            ("../shots/", "shots"),
            ("index.html", "page"),
            ("https://example.org/plans/?a=b/c", "plans"),
            ("https://example.org/", "example"),
        ] {
            assert_eq!(default_name(&reference.into()), name);
        }
    }
}
