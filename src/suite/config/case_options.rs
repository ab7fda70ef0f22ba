//! The settings that may stand at the top of `fidelis.toml`, for all cases, or in one `[[case]]`.

use fidelis_engine::options::GivenOptions;
use schemars::JsonSchema;
use serde::Deserialize;

use super::css_rules::CssRules;
use super::values::Seconds;

/// How a case is drawn and judged.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub(crate) struct CaseOptions {
    /// Whether the check of two web pages adds widths at and between their breakpoints; true by default.
    pub probe: Option<bool>,
    /// How many widths of a web page are held back; 5 by default.
    pub held_widths: Option<u16>,
    /// Seconds allowed for one run of a converter; 120 by default.
    pub converter_timeout: Option<Seconds>,
    /// The rules of the CSS gate. A case's table replaces the suite's; the two are not merged.
    pub css: Option<CssRules>,
    #[serde(flatten)]
    pub given: GivenOptions,
}
