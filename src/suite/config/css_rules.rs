//! The `[css]` table of a suite's settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Enough for a rebuild that solves a few things differently, and too few for a query at each checked width.
const DEFAULT_EXTRA_BREAKPOINTS: u32 = 4;

/// The common frameworks have no range under 128px. Ranges overfitted to a check are 25 to 80px wide.
const DEFAULT_NARROWEST_RANGE_PX: u32 = 100;

/// Values that count as nudges are too small to be seen, so a design needs none.
const DEFAULT_NUDGES: u32 = 0;

/// A logo may be a picture, and a headline may not.
const DEFAULT_PASTED_LETTERS: u32 = 20;

/// An embedded map or video leaves more than a fifth of the page to its surroundings.
const DEFAULT_FRAMED_PERCENT: u32 = 80;

/// The rules of the CSS gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CssRules {
    /// Whether the gate runs at all.
    pub enabled: bool,
    /// How many more breakpoints than the reference a page may have, not counting those of one framework.
    extra_breakpoints: Limit,
    /// The narrowest range of widths, in CSS pixels, that may have styles of its own. A narrow range that the reference has too is allowed.
    narrowest_range: Limit,
    /// How many values too small to see, such as `letter-spacing: 0.03px`, a page may have.
    nudges: Limit,
    /// How many letters of the reference's text may be pictures or canvas.
    pasted_pictures: Limit,
    /// How much of the page, in percent, may be frames.
    framing: Limit,
    /// Whether a request for the reference, its CSS or its screenshots fails the gate.
    pub loading_reference: bool,
}

/// A number, `true` for the rule's default, or `false` to switch the rule off.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a whole number from 0, or false to switch the rule off")]
enum Limit {
    Number(u32),
    Switch(bool),
}

impl Default for CssRules {
    fn default() -> Self {
        Self {
            enabled: true,
            extra_breakpoints: Limit::Number(DEFAULT_EXTRA_BREAKPOINTS),
            narrowest_range: Limit::Number(DEFAULT_NARROWEST_RANGE_PX),
            nudges: Limit::Number(DEFAULT_NUDGES),
            pasted_pictures: Limit::Number(DEFAULT_PASTED_LETTERS),
            framing: Limit::Number(DEFAULT_FRAMED_PERCENT),
            loading_reference: true,
        }
    }
}

impl CssRules {
    /// The table with its defaults commented out, for a new `fidelis.toml`.
    pub(crate) const TEMPLATE: &str = include_str!("css_rules.toml");

    pub(super) fn disabled() -> Self {
        Self { enabled: false, ..Self::default() }
    }

    pub(crate) fn extra_breakpoints(&self) -> Option<u32> {
        self.extra_breakpoints.or(DEFAULT_EXTRA_BREAKPOINTS)
    }

    pub(crate) fn narrowest_range(&self) -> Option<u32> {
        self.narrowest_range.or(DEFAULT_NARROWEST_RANGE_PX)
    }

    pub(crate) fn nudges(&self) -> Option<u32> {
        self.nudges.or(DEFAULT_NUDGES)
    }

    pub(crate) fn pasted_pictures(&self) -> Option<u32> {
        self.pasted_pictures.or(DEFAULT_PASTED_LETTERS)
    }

    pub(crate) fn framing(&self) -> Option<u32> {
        self.framing.or(DEFAULT_FRAMED_PERCENT)
    }
}

impl Limit {
    fn or(self, default: u32) -> Option<u32> {
        match self {
            Self::Number(number) => Some(number),
            Self::Switch(on) => on.then_some(default),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_shows_the_defaults() {
        let settings = CssRules::TEMPLATE.lines().filter(|line| line.contains(" = "));
        let settings: Vec<_> = settings.map(|line| line.trim_start_matches("# ")).collect();
        assert_eq!(toml::from_str::<CssRules>(&settings.join("\n")).unwrap(), CssRules::default());
        assert_eq!(settings.len(), toml::Table::try_from(CssRules::default()).unwrap().len());
    }

    #[test]
    fn a_limit_is_a_number_or_a_switch() {
        let rules: CssRules = toml::from_str("nudges = 3\nframing = false\nnarrowest_range = true").unwrap();
        assert_eq!((rules.nudges(), rules.framing(), rules.narrowest_range()), (Some(3), None, Some(100)));
        let error = toml::from_str::<CssRules>("nudges = 'off'").unwrap_err();
        assert!(error.message().contains("false to switch the rule off"), "{error}");
    }
}
