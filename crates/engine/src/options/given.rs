//! Options as a user wrote them, in flags, a suite's settings or a call.

use std::borrow::Cow;
use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_source::RenderOptions;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::comparison::Options;
use super::description::{Description, OPTIONS, object_schema};

/// The options that were given, by their keys.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct GivenOptions(pub Map<String, Value>);

impl GivenOptions {
    /// Refuses a value that the option with this key cannot take.
    pub fn check(key: &str, value: &Value) -> Result<(), String> {
        read(&Value::Object(Map::from_iter([(key.into(), value.clone())]))).map(drop).map_err(|cause| cause.to_string())
    }

    /// These options, and those of `defaults` that they do not set.
    pub fn over(&self, defaults: &Self) -> Self {
        Self(defaults.0.clone().into_iter().chain(self.0.clone()).collect())
    }

    /// The same options with each path changed by `locate`.
    pub fn with_paths(mut self, locate: impl Fn(&Path) -> String) -> Self {
        for option in OPTIONS.iter().filter(|option| option.is_path()) {
            let paths = match self.0.get_mut(&option.key) {
                Some(Value::Array(paths)) => paths.as_mut_slice(),
                Some(path) => std::slice::from_mut(path),
                None => continue,
            };
            for path in paths {
                if let Value::String(path) = path {
                    *path = locate(Path::new(path));
                }
            }
        }
        self
    }

    /// The options in full. What was not given comes from the environment or has its default.
    pub fn resolve(&self) -> Result<Options> {
        let from_environment = |option: &Description| {
            let value = std::env::var(option.text("x-env")?).ok().filter(|value| !value.is_empty())?;
            Some((option.key.clone(), value.into()))
        };
        let given = self.0.clone().into_iter().filter(|(_, value)| !value.is_null());
        let all = OPTIONS.iter().filter_map(from_environment).chain(given).collect();
        read(&Value::Object(all)).map_err(|cause| Error::Usage(cause.to_string()))
    }
}

fn read(object: &Value) -> serde_json::Result<Options> {
    Ok(Options { render: RenderOptions::deserialize(object)?, ..Options::deserialize(object)? })
}

/// The schema is that of the options which a suite can set.
impl JsonSchema for GivenOptions {
    fn schema_name() -> Cow<'static, str> {
        "Options".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        object_schema(Description::is_setting)
    }
}
