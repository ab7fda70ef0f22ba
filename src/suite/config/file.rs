//! Parses `fidelis.toml`. Every error names its line and says how to correct it.

use std::fmt::Display;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use fidelis_core::error::{Error, Result};
use fidelis_engine::options::Options;
use fidelis_source::RenderOptions;
use fidelis_system::files;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Schema;
use toml::de::{DeTable, DeValue};

use super::case_options::CaseOptions;
use super::settings::Settings;
use super::suggest::suggestion;
use crate::suite::toml_file;

/// The largest settings file: some 50,000 cases written out one by one.
const MAX_SETTINGS_BYTES: usize = 8 << 20;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let inlined = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    inlined.into_generator().into_root_schema_for::<Settings>().into()
});

/// The text of the settings, kept so that an error can name its line.
pub(crate) struct SettingsFile {
    path: PathBuf,
    text: String,
}

impl SettingsFile {
    pub(crate) fn read(path: PathBuf) -> Result<Self> {
        let text = files::read_text(&path)?;
        Self::new(path, text)
    }

    pub(crate) fn new(path: PathBuf, text: String) -> Result<Self> {
        if text.len() > MAX_SETTINGS_BYTES {
            let cause = format!("past the limit of {} MiB; name many cases with one glob", MAX_SETTINGS_BYTES >> 20);
            return Err(Error::input(path.display(), cause));
        }
        Ok(Self { path, text })
    }

    pub(crate) fn parse(&self) -> Result<Settings> {
        let table = DeTable::parse(&self.text).map_err(|error| self.parse_error(&error))?;
        toml_file::refuse_newer(&self.path, &self.text)?;
        self.refuse_unknown_keys(table.get_ref(), &SCHEMA)?;
        // Serde loses the position of an error in a flattened field, so those fields are first read on their own.
        self.check_everywhere::<Options>()?;
        self.check_everywhere::<RenderOptions>()?;
        self.check_everywhere::<CaseOptions>()?;
        self.read_as()
    }

    /// Reads the fields of `T` at the top level and in each case.
    fn check_everywhere<T: DeserializeOwned>(&self) -> Result<()> {
        #[derive(Deserialize)]
        struct Cases<T> {
            #[serde(rename = "case")]
            _cases: Option<Vec<T>>,
        }
        self.read_as::<T>().and_then(|_| self.read_as::<Cases<T>>()).map(drop)
    }

    /// An error at the line of `key` in table number `index` of those named `array`. If that table lacks the key, the
    /// line is that of the top-level `key`, or else of the table itself.
    pub(super) fn error_at_key(&self, (array, index): (&str, usize), key: &str, cause: impl Display) -> Error {
        let (top, _) = DeTable::parse_recoverable(&self.text);
        let table = top.get_ref().get(array).map(|tables| tables.get_ref().get(index).unwrap_or(tables));
        let value = table.and_then(|table| table.get_ref().get(key)).or(top.get_ref().get(key)).or(table);
        self.error_at(value.map(|value| value.span()).unwrap_or_default(), cause)
    }

    fn error_at(&self, span: Range<usize>, cause: impl Display) -> Error {
        Error::input(format!("{}:{}", self.path.display(), toml_file::line_at(&self.text, span.start)), cause)
    }

    pub(crate) fn read_as<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| self.parse_error(&error))
    }

    fn parse_error(&self, error: &toml::de::Error) -> Error {
        let span = error.span().unwrap_or_default();
        let line = self.text.lines().nth(toml_file::line_at(&self.text, span.start) - 1).unwrap_or_default().trim();
        self.error_at(span, reworded(error.message().trim(), line))
    }

    /// Refuses the first key that `schema` lacks, in `table` and in the tables within it.
    fn refuse_unknown_keys(&self, table: &DeTable, schema: &Schema) -> Result<()> {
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
                    suggestion(word, known.keys().map(String::as_str))
                };
                return Err(self.error_at(key.span(), format!("there is no setting `{word}` here; {advice}")));
            };
            match value.get_ref() {
                DeValue::Table(_) if schema["type"] == "array" => {
                    return Err(self.error_at(key.span(), format!("there may be many of these; write [[{word}]]")));
                }
                DeValue::Float(number) if number.as_str().contains(['n', 'i']) => {
                    return Err(
                        self.error_at(value.span(), format!("{number} is no number; write one such as 2 or 0.5"))
                    );
                }
                DeValue::Table(table) => self.refuse_unknown_keys(table, schema)?,
                DeValue::Array(items) => {
                    let mut tables = items.iter().filter_map(|item| item.get_ref().as_table());
                    tables.try_for_each(|table| self.refuse_unknown_keys(table, &schema["items"]))?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// The keys that a table, optional or not, may have. `None` if it may have any key.
fn properties(schema: &Schema) -> Option<&serde_json::Map<String, Schema>> {
    let choices = schema["anyOf"].as_array().into_iter().flatten();
    choices.chain([schema]).find_map(|schema| schema["properties"].as_object())
}

/// Rewords a message of serde or the TOML parser for a reader who does not know Rust's types.
fn reworded(message: &str, line: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match (message.split([':', '`']).next().unwrap_or_default().trim(), &quoted[..]) {
        ("unknown variant", [word, choices @ ..]) => {
            format!("`{word}` is not one of the choices; {}", suggestion(word, choices.iter().copied()))
        }
        ("unknown field", [word, keys @ ..]) => {
            format!("there is no setting `{word}` here; {}", suggestion(word, keys.iter().copied()))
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
            if let Err(error) = (SettingsFile { path: "f".into(), text: text.clone() }).parse() {
                let line: usize = error.to_string().split(':').nth(1).unwrap().parse().unwrap();
                prop_assert!((1..=text.lines().count() + 1).contains(&line));
            }
        }
    }
}
