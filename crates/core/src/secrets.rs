//! The one place that knows what a secret looks like. All that is stored or printed about a page goes through it.
//!
//! A secret is a word that looks like a token, and that either came from where secrets are kept, such as a cookie, or
//! stands under a name that says so, such as `access_token`.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

/// What stands in for a secret.
const STAND_IN: &str = "redacted";

/// A word is taken for a token from the first length on if it mixes letters and digits, and from the second in any case.
const TOKEN_LENGTHS: (usize, usize) = (8, 20);

/// The length from which a value under a secret name is taken for a secret, if it has digits. Code has shorter ones,
/// such as `token: "heading1"`.
const MIN_NAMED_LENGTH: usize = 12;

/// Parts of the names under which secrets are kept, and whole such names.
#[rustfmt::skip]
const SECRET_NAME_PARTS: &[&str] = &[
    "token", "secret", "passw", "signature", "credential", "session", "apikey", "api_key", "api-key", "accesskey",
    "authorization", "jwt", "csrf", "xsrf", "bypass", "cookie",
];
const SECRET_NAMES: &[&str] = &["auth", "key", "sig", "pwd", "sid", "code", "otp", "nonce", "ticket"];

/// How the keys of well-known services start. They are secrets wherever they stand.
const KEY_PREFIXES: &[&str] =
    &["sk_live_", "sk_test_", "rk_live_", "ghp_", "gho_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "figd_", "AKIA"];

/// The secrets that are known so far.
#[derive(Clone, Debug, Default)]
pub struct Secrets {
    words: HashSet<String>,
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '-' || character == '_'
}

/// The place of each run of letters, digits, hyphens and underscores.
fn word_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(is_word_character)?;
        end = text[start..].find(|character| !is_word_character(character)).map_or(text.len(), |length| start + length);
        Some(start..end)
    })
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    word_ranges(text).map(|range| &text[range])
}

fn has_letters_and_digits(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit()) && word.contains(|c: char| c.is_ascii_alphabetic())
}

fn is_token(word: &str) -> bool {
    let length = if has_letters_and_digits(word) { TOKEN_LENGTHS.0 } else { TOKEN_LENGTHS.1 };
    word.len() >= length && !word.starts_with(STAND_IN)
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let last_part = name.rsplit(['-', '_']).next().unwrap_or_default();
    SECRET_NAME_PARTS.iter().any(|part| name.contains(part)) || SECRET_NAMES.contains(&last_part)
}

/// Each `name=value` in the queries and fragments of the addresses in a text, as the name and the value's place.
fn parameters(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let ends_value = |c: char| c.is_whitespace() || "&#\"'<>()\\,;`".contains(c);
    word_ranges(text).filter_map(move |name| {
        let start = name.end + 1;
        let is_parameter = text[..name.start].ends_with(['?', '&', '#', ';']) && text[name.end..].starts_with('=');
        is_parameter.then(|| (&text[name], start..text[start..].find(ends_value).map_or(text.len(), |end| start + end)))
    })
}

/// Whether an address has a parameter that is plainly a secret, so that it must not be written into settings.
pub fn is_in_address(address: &str) -> bool {
    parameters(address).any(|(name, value)| is_secret_name(name) && value.len() >= TOKEN_LENGTHS.0)
}

impl Secrets {
    /// Adds the tokens in a value from where secrets are kept.
    pub fn add(&mut self, value: &str) {
        let decoded = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
        self.words.extend(words(value).chain(words(&decoded)).filter(|word| is_token(word)).map(String::from));
    }

    /// Adds the secrets that markup, data, code or an address names as such.
    pub fn find_in(&mut self, text: &str) {
        for range in word_ranges(text) {
            let word = &text[range.clone()];
            if word.len() >= TOKEN_LENGTHS.1 && KEY_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
                self.words.insert(word.into());
            }
            // A web token is three parts, of which the first is `{"` in base 64, and the last is its signature.
            if word.starts_with("eyJ") && text[range.end..].starts_with(".eyJ") {
                self.add(words(&text[range.end..]).nth(1).unwrap_or_default());
            }
            if let Some(value) = quoted_value_after(&text[range.end..])
                && is_secret_name(word)
            {
                self.add_named(value);
            }
        }
        parameters(text).filter(|(name, _)| is_secret_name(name)).for_each(|(_, value)| self.add(&text[value]));
    }

    fn add_named(&mut self, value: &str) {
        let is_random =
            |word: &&str| word.len() >= MIN_NAMED_LENGTH && word.matches(|c: char| c.is_ascii_digit()).count() > 1;
        self.words.extend(words(value).filter(|word| is_token(word)).filter(is_random).map(String::from));
    }

    /// Forgets the words that are no secret after all, since the page shows them to everybody.
    pub fn except<'a>(&mut self, texts: impl IntoIterator<Item = &'a String>) {
        let shown: BTreeSet<&str> = texts.into_iter().flat_map(|text| words(text)).collect();
        self.words.retain(|word| !shown.contains(word.as_str()));
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The text with a stand-in for each known secret. A secret always gets the same one, which is a valid name in any
    /// language, so the files of a page still agree with each other.
    pub fn remove<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let found = word_ranges(text).filter(|range| self.words.contains(&text[range.clone()]));
        let stand_in = |word: &str| format!("{STAND_IN}{}", &blake3::hash(word.as_bytes()).to_hex()[..4]);
        replace(text, found.map(|range| (range.clone(), stand_in(&text[range]))))
    }

    /// A message without the known secrets, and without whatever in its addresses may be one.
    pub fn redact(&self, message: &str) -> String {
        let mut all = self.clone();
        all.find_in(message);
        let may_be_secret = |(name, value): &(&str, Range<usize>)| {
            let mut runs = message[value.clone()].split(|c: char| !c.is_ascii_alphanumeric());
            is_secret_name(name) && value.len() >= TOKEN_LENGTHS.0 || runs.any(is_token)
        };
        let values = parameters(message).filter(may_be_secret).map(|(_, value)| (value, STAND_IN.into()));
        all.remove(&replace(message, values)).into_owned()
    }
}

/// A message without whatever in its addresses may be a secret.
pub fn redact(message: &str) -> String {
    Secrets::default().redact(message)
}

/// The value that follows a name, as in `": "value"`, `='value'` or `" content="value"`. The quotes may be escaped.
fn quoted_value_after(rest: &str) -> Option<&str> {
    const QUOTES: [char; 4] = ['"', '\'', '`', '\\'];
    let rest = rest.trim_start_matches(QUOTES).trim_start_matches(' ');
    let rest = ["content", "value"].iter().find_map(|attribute| rest.strip_prefix(attribute)).unwrap_or(rest);
    let value = rest.strip_prefix([':', '='])?.trim_start_matches(' ').strip_prefix(QUOTES)?.trim_start_matches(QUOTES);
    value.split(QUOTES).next()
}

/// The text with other words in some places, which rise. A place that overlaps an earlier one is skipped.
fn replace(text: &str, places: impl Iterator<Item = (Range<usize>, String)>) -> Cow<'_, str> {
    let (mut replaced, mut end) = (String::new(), 0);
    for (range, words) in places {
        if range.start >= end {
            replaced.extend([&text[end..range.start], &words]);
            end = range.end;
        }
    }
    if end == 0 { text.into() } else { (replaced + &text[end..]).into() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_message_keeps_what_is_no_secret() {
        for (message, wanted) in [
            ("/a.png?sig=abcdefgh&w=20 is missing", "/a.png?sig=redacted&w=20 is missing"),
            ("url(\"/a.png?X-Amz-Signature=0a1b2c3d4e\")", "url(\"/a.png?X-Amz-Signature=redacted\")"),
            ("/cb#access_token=tidal-pool&state=1", "/cb#access_token=redacted&state=1"),
            ("/i?t=k3Jx81mQp0", "/i?t=redacted"),
            ("iframe.html?id=forms-button-v2--primary-large&viewMode=story", ""),
            ("/posts?author=ann&page=2&code=US", ""),
            ("p \"Order A1B2C3D4E5\" has color #111111", ""),
        ] {
            assert_eq!(redact(message), if wanted.is_empty() { message } else { wanted });
        }
    }

    #[test]
    fn a_secret_is_found_by_its_name_or_its_form() {
        let secret = "pear42plum77fig";
        for (form, is_found) in [
            (r#"{"refresh_token": "§"}"#, true),
            (r#"push("{\"apiKey\":\"§\"}")"#, true),
            ("<meta name=csrf-token content='§'>", true),
            ("fetch('/me?access_token=§')", true),
            ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§", true),
            ("use sk_live_§ here", true),
            ("{token:§}", false),
            ("<p id='§'>", false),
        ] {
            let (text, mut secrets) = (form.replace('§', secret), Secrets::default());
            secrets.find_in(&text);
            assert_eq!(!secrets.remove(&text).contains(secret), is_found, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn redacting_twice_changes_nothing_more(message in "([?&=# é\"/]|token|a1b2c3d4e5f6|x){0,16}") {
            let once = redact(&message);
            prop_assert_eq!(redact(&once), once);
        }
    }
}
