//! The names of the fixtures that the self-test makes by itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A fixture that the self-test makes from a reference.
// The two that cannot be deserialized cannot be listed in `skip`: no settings are meant to get them wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BuiltinFixture {
    #[serde(skip_deserializing)]
    RenderedTwice,
    #[serde(rename = "shifted-1px")]
    Shifted1px,
    ShiftedHalfPixel,
    MovedTitle,
    MissingPicture,
    WrongFont,
    LostSmallElement,
    LighterText,
    RoundedCorner,
    DashedLine,
    Tinted,
    #[serde(skip_deserializing)]
    Blank,
}

impl BuiltinFixture {
    /// The name in the settings and in the output, such as `moved-title`.
    pub(crate) fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }
}
