//! Suggests what to write in place of an unknown word.

use std::collections::BTreeSet;

/// The lowest Jaro-Winkler similarity, from 0 to 1, at which a word is suggested. Two swapped letters in five give 0.93.
const MIN_SIMILARITY: f64 = 0.8;

/// How many known words are listed when none is similar, so that the message stays on a line or two.
const MAX_LISTED_WORDS: usize = 12;

/// "did you mean ...?" with the most similar of the `known` words, or else a list of them.
pub(crate) fn suggestion<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: BTreeSet<&str> = known.collect();
    let similarity = |choice: &str| strsim::jaro_winkler(&word.to_lowercase(), &choice.to_lowercase());
    match known.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b))) {
        Some(best) if similarity(best) >= MIN_SIMILARITY => format!("did you mean `{best}`?"),
        _ => {
            let more = if known.len() > MAX_LISTED_WORDS { ", ..." } else { "" };
            format!("use one of {}{more}", Vec::from_iter(known.into_iter().take(MAX_LISTED_WORDS)).join(", "))
        }
    }
}
