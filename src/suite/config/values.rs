//! Setting values that are validated while they are deserialized, so that an error names the value's line.

use std::borrow::Cow;

use std::time::Duration;

use fidelis_source::values::{flag_text, parse_time_limit};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;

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
    /// A time limit.
    Seconds(Duration) from "number" by |value| parse_time_limit(&flag_text(value))
}

value! {
    /// A regular expression with a group.
    Pattern(regex_lite::Regex) from "string" by pattern
}

value! {
    /// A program and its arguments. A single string is run by the shell.
    Command(Vec<String>) from ["array", "string"] by command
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
        Value::String(line) if !line.trim().is_empty() => Ok(fidelis_system::platform::shell(line)),
        Value::Array(words) if !words.is_empty() => Ok(words.iter().map(flag_text).collect()),
        _ => Err(r#"this is not a command; write "npm test" or ["npm", "test"]"#.into()),
    }
}
