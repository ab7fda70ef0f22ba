//! A property in which an element differs from its partner.

use crate::result::Declaration;

/// A property of one of the candidate's elements, and the value that the reference has.
#[derive(Clone, Debug, PartialEq)]
pub struct StyleDifference {
    pub element: usize,
    pub name: &'static str,
    pub expected: String,
    pub actual: String,
    /// The declaration that sets it, once that has been looked up.
    pub rule: Option<Declaration>,
}

impl StyleDifference {
    /// Whether the browser works the value out from others, so that fixing it would hold at one width alone.
    pub(super) fn is_worked_out(&self) -> bool {
        let is_relative = |text: &str| ["auto", "%", "-content"].iter().any(|word| text.contains(word));
        match &self.rule {
            Some(rule) => {
                is_relative(&rule.text) && (self.is_outcome() || matches!(self.name, "margin-left" | "margin-right"))
            }
            None => self.is_outcome(),
        }
    }

    /// Whether the browser works this property out unless a rule fixes it.
    pub fn is_outcome(&self) -> bool {
        matches!(self.name, "width" | "height")
    }

    /// Whether one edit fixes both.
    pub(super) fn is_same_edit(&self, other: &Self) -> bool {
        let is_one_declaration = self.rule.is_some() && self.rule == other.rule;
        is_one_declaration && (self.element == other.element || self.actual == other.actual)
            || self.element == other.element && self.name == other.name
    }
}
