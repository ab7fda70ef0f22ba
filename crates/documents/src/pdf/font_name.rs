//! Reads the family and the style from a font's PostScript name.

use fidelis_core::scene::{BOLD, REGULAR, TextStyle};

/// What foundries add to a family's name.
const SUFFIXES: [&str; 3] = ["PSMT", "MT", "PS"];

/// Families whose name has a capital inside a word.
const COMPOUNDS: [&str; 3] = ["DejaVu", "OpenSymbol", "SimSun"];

/// `ABCDEF+TimesNewRomanPS-BoldMT` is Times New Roman, in bold.
pub(super) fn parse(name: &str) -> TextStyle {
    let name = name.split_once('+').map_or(name, |(_, name)| name);
    let (family, face) = name.split_once(['-', ',']).unwrap_or((name, ""));
    let family = SUFFIXES.iter().find_map(|suffix| family.strip_suffix(suffix)).unwrap_or(family);
    let mut font = String::new();
    for (at, letter) in family.char_indices() {
        let is_in_compound = COMPOUNDS.iter().any(|word| family.starts_with(word) && at < word.len());
        if letter.is_uppercase() && font.ends_with(char::is_lowercase) && !is_in_compound {
            font.push(' ');
        }
        font.push(letter);
    }
    let has = |words: &[&str]| words.iter().any(|word| face.to_lowercase().contains(word));
    TextStyle {
        font,
        weight: if has(&["bold", "black", "heavy"]) { BOLD } else { REGULAR },
        is_italic: has(&["ital", "oblique"]),
        ..TextStyle::default()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_gives_the_family_that_people_know() {
        for (name, wanted) in [
            ("BCDEEE+TimesNewRomanPS-BoldMT", ("Times New Roman", true, false)),
            ("CourierNewPSMT", ("Courier New", false, false)),
            ("Arial,BoldItalic", ("Arial", true, true)),
            ("DejaVuSans-Oblique", ("DejaVu Sans", false, true)),
            ("Aptos Display", ("Aptos Display", false, false)),
        ] {
            let style = super::parse(name);
            assert_eq!((&*style.font, style.is_bold(), style.is_italic), wanted);
        }
    }
}
