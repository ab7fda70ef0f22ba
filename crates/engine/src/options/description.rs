//! What is known of each option, read from its schema.

use std::sync::LazyLock;

use fidelis_source::RenderOptions;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, json_schema};
use serde_json::{Map, Value};

use super::comparison::Options;

/// Which commands take an option. Each scope includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Scope {
    /// Every command that draws a source.
    Draw,
    /// Those that judge a pair, or make a case that will.
    Judge,
    /// Those that run one comparison.
    Run,
}

pub struct Description {
    pub key: String,
    pub scope: Scope,
    /// Its JSON Schema.
    pub schema: Value,
}

/// Every option, by its key.
pub static OPTIONS: LazyLock<Vec<Description>> = LazyLock::new(|| {
    let mut all = describe::<Options>(Scope::Judge);
    all.extend(describe::<RenderOptions>(Scope::Draw));
    all
});

fn describe<T: JsonSchema>(usual_scope: Scope) -> Vec<Description> {
    let inlined = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut root = Value::from(inlined.into_generator().into_root_schema_for::<T>());
    let Value::Object(properties) = root["properties"].take() else { return Vec::new() };
    let describe = |(key, schema): (String, Value)| {
        let scope = match schema["x-scope"].as_str() {
            Some("draw") => Scope::Draw,
            Some("run") => Scope::Run,
            _ => usual_scope,
        };
        Description { key, scope, schema }
    };
    properties.into_iter().map(describe).collect()
}

impl Description {
    pub fn text(&self, name: &str) -> Option<&str> {
        self.schema[name].as_str()
    }

    pub fn flag(&self) -> Option<String> {
        (self.schema["x-flag"] != false).then(|| self.text("x-flag").unwrap_or(&self.key).replace('_', "-"))
    }

    /// Whether its value may be of this JSON type.
    pub fn accepts(&self, json_type: &str) -> bool {
        let types = &self.schema["type"];
        types == json_type || types.as_array().is_some_and(|types| types.iter().any(|own| own == json_type))
    }

    /// Whether its flag is given once for each item.
    pub fn is_repeated(&self) -> bool {
        matches!(self.text("type"), Some("array" | "object"))
    }

    pub fn is_path(&self) -> bool {
        matches!(self.text("x-value"), Some("DIR" | "FILE"))
    }

    /// Whether a suite can set it.
    pub fn is_setting(&self) -> bool {
        self.scope < Scope::Run && self.schema["x-setting"] != false
    }

    pub fn is_secret(&self) -> bool {
        self.schema["x-secret"] == true
    }

    /// Its default, if that is a number or a word.
    pub fn default(&self) -> Option<&Value> {
        self.schema
            .get("default")
            .filter(|value| value.is_number() || value.as_str().is_some_and(|word| !word.is_empty()))
    }
}

/// The schema of an object of some options, as it is published.
pub fn object_schema(is_wanted: impl Fn(&Description) -> bool) -> Schema {
    let property = |option: &Description| {
        let mut schema = option.schema.as_object().cloned().unwrap_or_default();
        schema.retain(|name, _| !name.starts_with("x-") && (name != "default" || option.default().is_some()));
        (option.key.clone(), Value::Object(schema))
    };
    let properties: Map<_, _> = OPTIONS.iter().filter(|option| is_wanted(option)).map(property).collect();
    json_schema!({ "type": "object", "properties": properties })
}
