//! The `[css]` table of a suite's settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Room for a rebuild that solves a few things in its own way, and none for a query at each checked width.
const EXTRA_BREAKPOINTS: u32 = 4;

/// The common frameworks have no range under 128px. Ranges fitted to a check are 25 to 80px wide.
const NARROWEST_RANGE: u32 = 100;

/// Values that count as nudges are too small to be seen, so a design needs none.
const NUDGES: u32 = 0;

/// A logo may be a picture, and a headline may not.
const PASTED_LETTERS: u32 = 20;

/// An embedded map or video leaves more than a fifth of the page to its surroundings.
const FRAMED_PERCENT: u32 = 80;

/// The rules of the CSS gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rules {
    /// Whether the gate runs at all.
    pub enabled: bool,
    /// How many more breakpoints than the reference a page may have, beside those of one framework.
    extra_breakpoints: Limit,
    /// The narrowest range of widths, in CSS pixels, that may have styles of its own unless it has in the reference.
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

impl Default for Rules {
    fn default() -> Self {
        Self {
            enabled: true,
            extra_breakpoints: Limit::Number(EXTRA_BREAKPOINTS),
            narrowest_range: Limit::Number(NARROWEST_RANGE),
            nudges: Limit::Number(NUDGES),
            pasted_pictures: Limit::Number(PASTED_LETTERS),
            framing: Limit::Number(FRAMED_PERCENT),
            loading_reference: true,
        }
    }
}

impl Rules {
    /// The table with its defaults commented out, for a new `fidelis.toml`.
    pub(crate) const TEMPLATE: &str = include_str!("rules.toml");

    pub(super) fn extra_breakpoints(&self) -> Option<u32> {
        self.extra_breakpoints.or(EXTRA_BREAKPOINTS)
    }

    pub(super) fn narrowest_range(&self) -> Option<u32> {
        self.narrowest_range.or(NARROWEST_RANGE)
    }

    pub(super) fn nudges(&self) -> Option<u32> {
        self.nudges.or(NUDGES)
    }

    pub(super) fn pasted_pictures(&self) -> Option<u32> {
        self.pasted_pictures.or(PASTED_LETTERS)
    }

    pub(super) fn framing(&self) -> Option<u32> {
        self.framing.or(FRAMED_PERCENT)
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
        let settings = Rules::TEMPLATE.lines().filter(|line| line.contains(" = "));
        let settings: Vec<_> = settings.map(|line| line.trim_start_matches("# ")).collect();
        assert_eq!(toml::from_str::<Rules>(&settings.join("\n")).unwrap(), Rules::default());
        assert_eq!(settings.len(), toml::Table::try_from(Rules::default()).unwrap().len());
    }

    #[test]
    fn a_limit_is_a_number_or_a_switch() {
        let rules: Rules = toml::from_str("nudges = 3\nframing = false\nnarrowest_range = true").unwrap();
        assert_eq!((rules.nudges(), rules.framing(), rules.narrowest_range()), (Some(3), None, Some(100)));
        let refusal = toml::from_str::<Rules>("nudges = 'off'").unwrap_err();
        assert!(refusal.message().contains("false to switch the rule off"), "{refusal}");
    }
}
