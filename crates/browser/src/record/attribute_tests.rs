//! What a page's selectors ask of attributes, and the least of a value that answers them as the whole does.

use std::collections::HashMap;

use fidelis_core::css::tokens::{Kind, Node};

/// The operator of an attribute selector, such as `^=`, and its operand.
#[derive(PartialEq)]
struct Test {
    operator: String,
    operand: String,
}

/// For each attribute that a selector names, in lower case, what it is tested for.
#[derive(Default)]
pub(super) struct AttributeTests(HashMap<String, Vec<Test>>);

impl Test {
    /// The part of `value` that passes.
    fn find<'a>(&self, value: &'a str, ignores_case: bool) -> Option<&'a str> {
        let folded = |text: &str| if ignores_case { text.to_ascii_lowercase() } else { text.into() };
        let (own, operand) = (folded(value), folded(&self.operand));
        let length = operand.len();
        match self.operator.as_str() {
            "=" | "|=" if own == operand => Some(value),
            "|=" if own.starts_with(&format!("{operand}-")) => Some(&value[..=length]),
            "^=" if own.starts_with(&operand) => Some(&value[..length]),
            "$=" if own.ends_with(&operand) => Some(&value[value.len() - length..]),
            "*=" => own.find(&operand).map(|at| &value[at..at + length]),
            "~=" => value.split_ascii_whitespace().find(|word| folded(word) == operand),
            _ => None,
        }
    }

    /// Whether a value passes, where letter case counts and where it does not. That depends on the attribute too.
    fn answers(&self, value: &str) -> [bool; 2] {
        [false, true].map(|ignores_case| self.find(value, ignores_case).is_some())
    }
}

impl AttributeTests {
    /// Notes what the inside of an attribute selector asks.
    pub(super) fn note(&mut self, nodes: &[Node]) {
        let Some(name) = nodes.first().and_then(Node::word) else { return };
        let tests = self.0.entry(name.into()).or_default();
        let [_, operator, operand, ..] = nodes else { return };
        let operand = if let Kind::Text(text) = &operand.kind { text.clone() } else { operand.text.into() };
        let test = Test { operator: operator.text.into(), operand };
        if !tests.contains(&test) {
            tests.push(test);
        }
    }

    /// A short value that every selector takes as it takes `value`. There is none if no selector names the attribute.
    pub(super) fn least_value(&self, name: &str, value: &str) -> Option<String> {
        let tests = self.0.get(&name.to_lowercase())?;
        let passing = |operators: &'static [&str]| {
            let own = tests.iter().filter(move |test| operators.contains(&test.operator.as_str()));
            own.filter_map(|test| test.find(value, false).or(test.find(value, true)))
        };
        let [start, end] =
            [&["^=", "|="][..], &["$="]].map(|own| passing(own).max_by_key(|part| part.len()).unwrap_or_default());
        let shortened = ['-', '_'].into_iter().map(|filler| {
            let parts = passing(&["*="]).map(|part| format!("{filler}{part}{filler}"));
            let middle = Vec::from_iter(passing(&["~="]).map(String::from).chain(parts)).join(" ");
            format!("{start}{filler} {middle} {filler}{end}")
        });
        let is_alike =
            |short: &String| !value.is_empty() && tests.iter().all(|test| test.answers(short) == test.answers(value));
        Some(shortened.into_iter().find(is_alike).unwrap_or_else(|| value.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::super::stored_css::rewrite;
    use super::*;

    fn tests_in(css: &str) -> AttributeTests {
        let mut tests = AttributeTests::default();
        rewrite(css, &mut tests);
        tests
    }

    #[test]
    fn an_attribute_keeps_only_what_selectors_ask_of_it() {
        let tests = tests_in("a:not([href]),a[href^='mailto:'],[href$='.pdf'],[data-state=open],[data-tab~=active]{}");
        for (name, value, wanted) in [
            ("href", "mailto:ann@example.com", Some("mailto:-  -")),
            ("href", "/invite/1234.pdf", Some("-  -.pdf")),
            ("href", "/invite/1234.PDF", Some("-  -.PDF")),
            ("data-state", "open", Some("open")),
            ("data-tab", "first active", Some("- active -")),
            ("data-tab", "first inactive", Some("-  -")),
            ("data-user", "ann", None),
        ] {
            assert_eq!(tests.least_value(name, value).as_deref(), wanted);
        }
    }

    #[test]
    fn every_selector_takes_the_short_value_as_it_takes_the_whole() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut text = |longest| {
            String::from_iter((0..random.usize(1..=longest)).map(|_| ['a', 'A', 'é', '-', ' '][random.usize(..5)]))
        };
        for _ in 0..500 {
            let tests = tests_in(&String::from_iter(
                ["=", "^=", "$=", "*=", "~=", "|="].map(|it| format!("[x{it}'{}']", text(2))),
            ));
            let value = text(8);
            let short = tests.least_value("x", &value).unwrap();
            assert!(
                tests.0["x"].iter().all(|test| test.answers(&short) == test.answers(&value)),
                "{value:?} as {short:?}"
            );
        }
    }
}
