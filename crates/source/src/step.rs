//! The syntax of a step: what a visitor does before a page is captured.

use std::str::FromStr;

use serde::Serialize;

const ACTIONS: &str = "click, hover, focus, fill, press, select, scroll or wait";

/// The named keys, each with its Windows key code and the text that it types.
const KEYS: [(&str, u32, &str); 14] = [
    ("Backspace", 8, ""),
    ("Tab", 9, ""),
    ("Enter", 13, "\r"),
    ("Escape", 27, ""),
    ("Space", 32, " "),
    ("PageUp", 33, ""),
    ("PageDown", 34, ""),
    ("End", 35, ""),
    ("Home", 36, ""),
    ("ArrowLeft", 37, ""),
    ("ArrowUp", 38, ""),
    ("ArrowRight", 39, ""),
    ("ArrowDown", 40, ""),
    ("Delete", 46, ""),
];

/// The modifier keys, with their bits in the protocol's mask.
const MODIFIERS: [(&str, u8); 4] = [("Alt", 1), ("Control", 2), ("Meta", 4), ("Shift", SHIFT)];
const SHIFT: u8 = 8;

/// The longest `wait` for a time, in milliseconds of the page's clock.
const LONGEST_PAUSE: u32 = 600_000;

/// One step. Its serialised form is what `scripts/steps.js` is told.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    pub action: Action,
    /// A CSS selector, or `text=` and an element's words. Empty for a step that needs no element.
    pub selector: String,
    /// What `fill` types or `select` picks, as it was written.
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    pub key: Option<Key>,
    /// How long `wait` lets the page's clock run, in milliseconds.
    pause: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Click,
    Hover,
    Focus,
    Fill,
    Press,
    Select,
    Scroll,
    Wait,
}

/// A key with its modifiers.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    /// The `key` and the `code` of its events.
    pub name: String,
    pub code: String,
    pub key_code: u32,
    /// What it types.
    pub text: String,
    pub modifiers: u8,
}

impl Step {
    /// The environment variable that the text is taken from, if it is written as `$NAME`.
    pub fn variable(&self) -> Option<&str> {
        let is_name = |name: &&str| {
            name.starts_with(|c: char| c.is_ascii_uppercase())
                && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        };
        self.text.strip_prefix('$').filter(is_name)
    }

    /// The text to type or to pick.
    pub fn text(&self) -> Result<String, String> {
        let from =
            |name| std::env::var(name).map_err(|_| format!("a step needs the environment variable {name}; set it"));
        self.variable().map_or_else(|| Ok(self.text.clone()), from)
    }

    /// The step for a message. It leaves out the text, which may be a password.
    pub fn label(&self) -> String {
        let key = self.key.as_ref().map_or("", |key| &key.code);
        let words = [&format!("{:?}", self.action).to_lowercase(), &self.selector, key];
        words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

impl FromStr for Step {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let rest = rest.trim();
        let action = match word {
            "click" => Action::Click,
            "hover" => Action::Hover,
            "focus" => Action::Focus,
            "fill" => Action::Fill,
            "press" => Action::Press,
            "select" => Action::Select,
            "scroll" => Action::Scroll,
            "wait" => Action::Wait,
            _ => return Err(format!("a step cannot start with {word:?}; write {ACTIONS}, as in 'click #menu'")),
        };
        let step = Self { action, selector: rest.into(), text: String::new(), key: None, pause: 0 };
        match action {
            Action::Fill | Action::Select => {
                let example = || format!("the step {word} needs a selector and a text; write {word} #name \"Pears\"");
                let (selector, text) = selector_and_text(rest).ok_or_else(example)?;
                Ok(Self { selector: selector.into(), text: text.into(), ..step })
            }
            Action::Press => {
                let (selector, key) = rest.rsplit_once(char::is_whitespace).unwrap_or(("", rest));
                Ok(Self { selector: selector.trim().into(), key: Some(key.parse()?), ..step })
            }
            Action::Wait if rest.starts_with(|c: char| c.is_ascii_digit()) => {
                let advice =
                    || format!("the step wait cannot last {rest}; write a time such as 500ms or 2s, up to 600s");
                Ok(Self { selector: String::new(), pause: milliseconds(rest).ok_or_else(advice)?, ..step })
            }
            _ if rest.is_empty() => Err(format!("the step {word} needs a selector; write '{word} #menu'")),
            _ => Ok(step),
        }
    }
}

/// The text is what stands in quotes at the end. Without quotes, it is all that follows the selector's first part.
fn selector_and_text(rest: &str) -> Option<(&str, &str)> {
    let quoted = ['"', '\''].into_iter().find_map(|quote| rest.strip_suffix(quote)?.rsplit_once(&format!(" {quote}")));
    let mut depth = 0;
    let ends_selector = |c: char| {
        depth += i32::from("[(".contains(c)) - i32::from("])".contains(c));
        depth == 0 && c.is_whitespace()
    };
    let plain = || rest.split_once(ends_selector).map(|(selector, text)| (selector, text.trim_start()));
    quoted.or_else(plain).map(|(selector, text)| (selector.trim_end(), text))
}

fn milliseconds(time: &str) -> Option<u32> {
    u32::try_from(crate::values::parse_time(time, "ms")?.as_millis()).ok().filter(|pause| *pause <= LONGEST_PAUSE)
}

impl FromStr for Key {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let (mut name, mut modifiers) = (written, 0);
        while let Some((word, rest)) = name.split_once('+')
            && let Some((_, bit)) = MODIFIERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(word))
        {
            (name, modifiers) = (rest, modifiers | bit);
        }
        let named = KEYS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name));
        let (name, code, key_code, text) = match (named, &name.chars().collect::<Vec<_>>()[..]) {
            (Some(&(code, key_code, text)), _) => (if text == " " { text } else { code }, code.into(), key_code, text),
            (None, [letter]) if letter.is_ascii_alphanumeric() => {
                let (kind, capital) =
                    (if letter.is_ascii_digit() { "Digit" } else { "Key" }, letter.to_ascii_uppercase());
                (name, format!("{kind}{capital}"), u32::from(capital), name)
            }
            (None, [_]) => (name, name.into(), 0, name),
            _ => {
                let names = KEYS.map(|(name, ..)| name).join(", ");
                return Err(format!(
                    "the step press has no key {written:?}; write one character, or {names}, as in Shift+Tab"
                ));
            }
        };
        let text = if modifiers & !SHIFT == 0 { text } else { "" };
        Ok(Self { name: name.into(), code, key_code, text: text.into(), modifiers })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_selector_ends_where_its_text_or_key_begins() {
        for (line, selector, text, label) in [
            ("click nav > a.open", "nav > a.open", "", "click nav > a.open"),
            ("fill #name Pears and plums", "#name", "Pears and plums", "fill #name"),
            ("fill form input 'It is \"ripe\"'", "form input", "It is \"ripe\"", "fill form input"),
            ("fill [title=\"First name\"] Fig", "[title=\"First name\"]", "Fig", "fill [title=\"First name\"]"),
            ("fill #name \"\"", "#name", "", "fill #name"),
            ("press form input shift+tab", "form input", "", "press form input Tab"),
            ("press Control++", "", "", "press +"),
            ("wait 1.5s", "", "", "wait"),
        ] {
            let step: Step = line.parse().unwrap();
            assert_eq!((&*step.selector, &*step.text, &*step.label()), (selector, text, label));
        }
        assert_eq!(
            ["2s", "500ms", "40", "601s", "1h"].map(milliseconds),
            [Some(2000), Some(500), Some(40), None, None]
        );
    }

    #[test]
    fn a_wrong_step_says_how_to_write_it() {
        for (line, words) in [
            ("tap a", "write click"),
            ("click", "needs a selector"),
            ("fill #a", "and a text"),
            ("press Return", "Enter"),
        ] {
            assert!(line.parse::<Step>().is_err_and(|cause| cause.contains(words)), "{line}");
        }
    }

    #[test]
    fn only_a_name_in_capitals_is_a_variable() {
        for (text, variable) in [("$APP_KEY2", Some("APP_KEY2")), ("$5", None), ("$name", None), ("US$", None)] {
            assert_eq!(format!("fill #a {text}").parse::<Step>().unwrap().variable(), variable);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_in_quotes_is_typed_as_it_is(selector in "[a-z#.]{1,4}( [a-z]{1,3})?", text in "[a-zé '\\[(+]{0,9}") {
            let step: Step = format!("fill {selector} \"{text}\"").parse().unwrap();
            prop_assert_eq!((step.selector, step.text), (selector, text));
        }
    }
}
