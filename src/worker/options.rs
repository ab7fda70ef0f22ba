//! The options of a call from JavaScript or Python. Their types there are made from the schema of these.

use fidelis_core::error::{Error, Result};
use fidelis_engine::options::{GivenOptions, OPTIONS, Options, object_schema};
use schemars::Schema;
use serde_json::{Map, Value};

use crate::suite::suggestion;

pub(crate) fn options_schema() -> Schema {
    let mut schema = object_schema(|_| true);
    schema.insert("$schema".into(), schemars::consts::meta_schemas::DRAFT2020_12.into());
    schema.insert("title".into(), "Options".into());
    schema.insert("description".into(), "How two sources are compared.".into());
    schema.insert("additionalProperties".into(), false.into());
    schema
}

pub(super) fn parse(given: Map<String, Value>) -> Result<Options> {
    let keys = || OPTIONS.iter().map(|option| option.key.as_str());
    for (key, value) in &given {
        if !keys().any(|known| known == key) {
            return Err(Error::Usage(format!("there is no option `{key}`; {}", suggestion(key, keys()))));
        }
        if !value.is_null()
            && let Err(cause) = GivenOptions::check(key, value)
        {
            return Err(Error::Usage(format!("the option `{key}` is wrong: {cause}")));
        }
    }
    let options = GivenOptions(given).resolve()?;
    options.validate().map(|()| options)
}
