//! Reads the values of options, which may come as text from a flag or as data from a file or a call.

use std::ops::RangeInclusive;
use std::time::Duration;

use fidelis_core::result::Rect;
use jiff::SignedDuration;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::lists::{parse_pages, parse_widths};

/// A year, which is far from overflowing a deadline.
const MAX_TIME: Duration = Duration::from_secs(365 * 24 * 3600);

/// Reads a time such as `500ms`, `90s`, `45m` or `2h`. A bare number counts in `unit`.
pub fn parse_time(text: &str, unit: &str) -> Option<Duration> {
    let text = text.trim();
    let with_unit = if text.ends_with(char::is_alphabetic) { text.into() } else { format!("{text}{unit}") };
    Duration::try_from(with_unit.parse::<SignedDuration>().ok()?).ok().filter(|time| *time <= MAX_TIME)
}

/// Reads a time limit, which is in seconds unless it has a unit.
pub fn parse_time_limit(text: &str) -> Result<Duration, String> {
    let limit = parse_time(text, "s").filter(|limit| !limit.is_zero());
    limit.ok_or(format!("{text} is not a time limit; write a number of seconds, or a time such as 90s, 45m or 2h"))
}

/// Reads `NAME: VALUE` or the like.
pub fn parse_pair(text: &str, separator: char) -> Result<(String, String), String> {
    match text.split_once(separator) {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().into(), value.trim().into())),
        _ => Err(format!("write NAME{separator}VALUE")),
    }
}

/// A value as the command line would give it, with commas between the items of a list.
pub fn flag_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(flag_text)).join(","),
        other => other.to_string(),
    }
}

fn from_text<'a, D: Deserializer<'a>, T>(input: D, parse: impl Fn(&str) -> Result<T, String>) -> Result<T, D::Error> {
    parse(&flag_text(&Value::deserialize(input)?)).map_err(Error::custom)
}

pub(crate) fn widths<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<u32>, D::Error> {
    from_text(input, parse_widths)
}

pub(crate) fn pages<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<RangeInclusive<u32>>, D::Error> {
    from_text(input, parse_pages)
}

pub fn time_limit<'a, D: Deserializer<'a>>(input: D) -> Result<Duration, D::Error> {
    from_text(input, parse_time_limit)
}

pub(crate) fn areas<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<Rect>, D::Error> {
    Vec::<Value>::deserialize(input)?.iter().map(|area| flag_text(area).parse().map_err(Error::custom)).collect()
}

pub(crate) fn headers<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<(String, String)>, D::Error> {
    pairs(Value::deserialize(input)?, ':').map_err(Error::custom)
}

pub(crate) fn cookies<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<(String, String)>, D::Error> {
    pairs(Value::deserialize(input)?, '=').map_err(Error::custom)
}

/// From a table, or from a list of texts.
fn pairs(value: Value, separator: char) -> Result<Vec<(String, String)>, String> {
    match value {
        Value::Object(table) => Ok(table.iter().map(|(name, value)| (name.clone(), flag_text(value))).collect()),
        Value::Array(texts) => texts.iter().map(|text| parse_pair(&flag_text(text), separator)).collect(),
        _ => Err("this has the wrong kind of value; write a table of names and values".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_has_a_unit_or_takes_the_usual_one() {
        for (text, milliseconds) in [
            ("30", Some(30_000)),
            ("1.5s", Some(1500)),
            ("500 ms", Some(500)),
            ("2h", Some(7_200_000)),
            ("-1", None),
            ("soon", None),
            ("9999h", None),
        ] {
            assert_eq!(parse_time(text, "s"), milliseconds.map(Duration::from_millis), "{text}");
        }
    }
}
