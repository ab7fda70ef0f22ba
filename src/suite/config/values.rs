//! Setting values that are validated while they are deserialized, so that an error names the value's line.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use toml::Value;

use crate::compare::lists::{parse_pages, parse_widths};
use crate::result::Rect;

/// The longest time limit: a year, which is far from overflowing a deadline.
const MAX_TIMEOUT_SECONDS: f64 = 365.0 * 24.0 * 3600.0;

/// Declares a value that is read from any of several TOML types.
macro_rules! value {
    ($(#[$doc:meta])* $name:ident($inner:ty) from $types:tt by $read:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Deserialize)]
        #[serde(try_from = "Value")]
        pub(crate) struct $name(pub $inner);

        impl TryFrom<Value> for $name {
            type Error = String;

            fn try_from(value: Value) -> Result<Self, String> {
                $read(&value).map(Self)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": $types })
            }
        }
    };
}

value! {
    /// `[390, 1280]` or `"320..1600:28"`.
    Widths(Vec<u32>) from ["array", "string", "integer"] by |value| parse_widths(&flag_text(value))
}

value! {
    /// `[1, 3]` or `"1,3-5,9-"`.
    Pages(Vec<RangeInclusive<u32>>) from ["array", "string", "integer"] by |value| parse_pages(&flag_text(value))
}

value! {
    /// `[0, 0, 390, 64]` or `"0,0,390,64"`.
    Area(Rect) from ["array", "string"] by |value| flag_text(value).parse::<Rect>()
}

value! {
    /// A time limit.
    Seconds(Duration) from "number" by seconds
}

value! {
    /// A regular expression with a group.
    Pattern(regex_lite::Regex) from "string" by pattern
}

value! {
    /// A program and its arguments. A single string is run by the shell.
    Command(Vec<String>) from ["array", "string"] by command
}

/// A value as the command line would give it, with commas between the items of a list.
fn flag_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(flag_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

fn seconds(value: &Value) -> Result<Duration, String> {
    let number = flag_text(value)
        .trim_end_matches('s')
        .parse()
        .ok()
        .filter(|&number| number > 0.0 && number <= MAX_TIMEOUT_SECONDS);
    number
        .map(Duration::from_secs_f64)
        .ok_or(format!("{value} is not a time limit; write a number of seconds, such as 60"))
}

fn pattern(value: &Value) -> Result<regex_lite::Regex, String> {
    const ADVICE: &str = r"write one with the number in a group, such as 'p90=([0-9.]+)'";
    match regex_lite::Regex::new(&flag_text(value)) {
        Ok(pattern) if pattern.captures_len() > 1 => Ok(pattern),
        Ok(_) => Err(format!("the pattern has no group; {ADVICE}")),
        Err(error) => Err(format!("{error}; {ADVICE}")),
    }
}

fn command(value: &Value) -> Result<Vec<String>, String> {
    match value {
        Value::String(line) if !line.trim().is_empty() => Ok(["/bin/sh", "-c", line].map(Into::into).into()),
        Value::Array(words) if !words.is_empty() => Ok(words.iter().map(flag_text).collect()),
        _ => Err(r#"this is not a command; write "npm test" or ["npm", "test"]"#.into()),
    }
}
