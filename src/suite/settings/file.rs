//! Parses the settings, and gives every mistake its line and a way out.

use std::fmt::Display;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Schema;
use toml::de::{DeTable, DeValue};

use super::{Settings, Tuning};
use crate::error::{Error, Result};
use crate::files;
use crate::suite::stored;

/// The largest settings file: some 50,000 cases written out one by one.
const MOST_BYTES: usize = 8 << 20;

/// How alike a word must be to be suggested, by Jaro-Winkler. Two swapped letters in five give 0.93.
const LEAST_LIKENESS: f64 = 0.8;

/// How many words are listed when none is like the wrong one.
const MOST_CHOICES: usize = 12;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let inlined = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    inlined.into_generator().into_root_schema_for::<Settings>().into()
});

/// The text of the settings, which knows where each key stands.
pub(crate) struct File {
    path: PathBuf,
    text: String,
}

impl File {
    pub(crate) fn read(path: PathBuf) -> Result<Self> {
        let text = files::read_text(&path)?;
        if text.len() > MOST_BYTES {
            let cause = format!("past the limit of {} MiB; name many cases with one glob", MOST_BYTES >> 20);
            return Err(Error::input(path.display(), cause));
        }
        Ok(Self { path, text })
    }

    pub(crate) fn parse(&self) -> Result<Settings> {
        #[derive(Deserialize)]
        struct Cases {
            #[serde(default, rename = "case")]
            _cases: Vec<Tuning>,
        }
        let table = DeTable::parse(&self.text).map_err(|fault| self.refusal(&fault))?;
        stored::refuse_newer(&self.path, &self.text)?;
        self.know_keys(table.get_ref(), &SCHEMA)?;
        // Serde loses the place of a mistake in a flattened field, so those are first read by themselves.
        self.read_as::<Tuning>()?;
        self.read_as::<Cases>()?;
        self.read_as()
    }

    /// A mistake at `key` of the `index`th of the tables named `array`, or else at that key of the top level, or else at
    /// that table.
    pub(crate) fn fault(&self, (array, index): (&str, usize), key: &str, cause: impl Display) -> Error {
        let (top, _) = DeTable::parse_recoverable(&self.text);
        let table = top.get_ref().get(array).map(|tables| tables.get_ref().get(index).unwrap_or(tables));
        let value = table.and_then(|table| table.get_ref().get(key)).or(top.get_ref().get(key)).or(table);
        self.fault_at(value.map(|value| value.span()).unwrap_or_default(), cause)
    }

    fn fault_at(&self, span: Range<usize>, cause: impl Display) -> Error {
        Error::input(format!("{}:{}", self.path.display(), stored::line_at(&self.text, span.start)), cause)
    }

    pub(crate) fn read_as<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|fault| self.refusal(&fault))
    }

    fn refusal(&self, fault: &toml::de::Error) -> Error {
        let span = fault.span().unwrap_or_default();
        let line = self.text.lines().nth(stored::line_at(&self.text, span.start) - 1).unwrap_or_default().trim();
        self.fault_at(span, in_plain_words(fault.message().trim(), line))
    }

    /// Refuses the first key that `schema` lacks, in `table` and in the tables within it.
    fn know_keys(&self, table: &DeTable, schema: &Schema) -> Result<()> {
        let Some(known) = properties(schema) else { return Ok(()) };
        for (key, value) in table {
            let word: &str = key.get_ref();
            let Some(schema) = known.get(word) else {
                let advice = if SCHEMA["properties"].get(word).is_some() {
                    "it belongs at the top of the file, above the first [table]".into()
                } else if known.contains_key("case")
                    && SCHEMA["properties"]["case"]["items"]["properties"][word].is_object()
                {
                    "it belongs below a line [[case]]".into()
                } else {
                    advice(word, known.keys().map(String::as_str))
                };
                return Err(self.fault_at(key.span(), format!("there is no setting `{word}` here; {advice}")));
            };
            match value.get_ref() {
                DeValue::Table(_) if schema["type"] == "array" => {
                    return Err(self.fault_at(key.span(), format!("there may be many of these; write [[{word}]]")));
                }
                DeValue::Table(table) => self.know_keys(table, schema)?,
                DeValue::Array(items) => {
                    let mut tables = items.iter().filter_map(|item| item.get_ref().as_table());
                    tables.try_for_each(|table| self.know_keys(table, &schema["items"]))?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// The keys of a table, be it optional or not. There are none where any key will do.
fn properties(schema: &Schema) -> Option<&serde_json::Map<String, Schema>> {
    let choices = schema["anyOf"].as_array().into_iter().flatten();
    choices.chain([schema]).find_map(|schema| schema["properties"].as_object())
}

/// Serde's and the parser's messages as one who has never seen Rust can act on them.
fn in_plain_words(message: &str, line: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match (message.split([':', '`']).next().unwrap_or_default().trim(), &quoted[..]) {
        ("unknown variant", [word, choices @ ..]) => {
            format!("`{word}` is not one of the choices; {}", advice(word, choices.iter().copied()))
        }
        ("unknown field", [word, keys @ ..]) => {
            format!("there is no setting `{word}` here; {}", advice(word, keys.iter().copied()))
        }
        ("missing field", [key]) => format!("this table lacks `{key}`; add a line `{key} = ...`"),
        ("invalid type" | "invalid value", _) => {
            let wanted = match message.rsplit("expected ").next().unwrap_or_default() {
                "f32" | "f64" => "a number without quotes, such as 2 or 0.5",
                "u16" | "u32" | "u64" | "usize" => "a whole number from 0 up, without quotes",
                "a boolean" => "true or false",
                "a string" | "path string" => "text in quotes",
                "a sequence" => r#"a list in brackets, such as ["one", "two"]"#,
                other if other.starts_with("struct") || other == "a map" => "a [table]",
                other => other,
            };
            format!("`{line}` has the wrong kind of value; write {wanted}")
        }
        _ if message.contains("; ") => message.into(),
        _ => format!("{message}; correct `{line}`, with text in quotes and a point in numbers"),
    }
}

/// What to write in place of the unknown `word`: the likeliest of `known`, or a list of them.
pub(crate) fn advice<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: std::collections::BTreeSet<&str> = known.collect();
    let likeness = |choice: &str| strsim::jaro_winkler(&word.to_lowercase(), &choice.to_lowercase());
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(best) if likeness(best) >= LEAST_LIKENESS => format!("did you mean `{best}`?"),
        _ => {
            let more = if known.len() > MOST_CHOICES { ", ..." } else { "" };
            format!("use one of {}{more}", Vec::from_iter(known.into_iter().take(MOST_CHOICES)).join(", "))
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_gives_settings_or_a_line(
            text in r#"((\[\[?(case|gate|css|é)\]\]?|(widths|ignore|rule|timeout|reference|é) ?= ?[-\["0-9é.,\]]{0,6})\n){0,5}"#
        ) {
            if let Err(error) = (File { path: "f".into(), text: text.clone() }).parse() {
                let line: usize = error.to_string().split(':').nth(1).unwrap().parse().unwrap();
                prop_assert!((1..=text.lines().count() + 1).contains(&line));
            }
        }
    }
}
