//! Applies the rules of the CSS gate.

use std::collections::HashSet;

use fidelis_browser::PageAudit;
use fidelis_core::result::Verdict;

use super::location::LocatedMessage;
use super::reference::Reference;
use super::styles::Styles;
use super::{loading, nudges, pictures, ranges};
use crate::result::run::{Gate, GateKind, Violation};
use crate::suite::config::CssRules;

/// The gate for a candidate whose views show `shortcuts`. A web page has been audited at one or more widths too.
pub(crate) fn judge(
    rules: &CssRules,
    candidate: &[PageAudit],
    reference: &Reference,
    shortcuts: Vec<Violation>,
) -> Gate {
    let mut violations = if rules.enabled { violations(rules, candidate, reference) } else { Vec::new() };
    // One picture is one place to fix, however it was found.
    if !violations.iter().any(|known| ["framing", "pasted_pictures"].contains(&&*known.rule)) {
        violations.splice(0..0, shortcuts);
    }
    let message = match &violations[..] {
        [] => "no rule is broken".into(),
        [only] => only.to_string(),
        [first, rest @ ..] => format!("{first}, and {} more", rest.len()),
    };
    let gate = Gate::new(GateKind::Css, Verdict::of(violations.is_empty()), message);
    Gate { violations, ..gate }
}

/// Every violation, those of the most serious rules first.
fn violations(rules: &CssRules, candidate: &[PageAudit], reference: &Reference) -> Vec<Violation> {
    let mut violations = Vec::new();
    let mut report = |rule: &str, found: Vec<LocatedMessage>| {
        violations.extend(found.into_iter().map(|LocatedMessage { location, message }| Violation {
            rule: rule.into(),
            file: location.file.into(),
            line: Some(location.line),
            message,
        }));
    };
    if rules.loading_reference {
        report("loading_reference", loading::forbidden_requests(candidate, reference.forbidden));
    }
    if let Some(percent) = rules.framing() {
        report("framing", pictures::framing(candidate, reference, percent));
    }
    if rules.pasted_pictures().is_some() {
        report("pasted_pictures", Vec::from_iter(pictures::screenshot(candidate, reference)));
    }
    let (styles, reference_styles) = (Styles::of(candidate), Styles::of(reference.page_audits));
    let breakpoints = (!reference.page_audits.is_empty()).then(|| reference_styles.breakpoints());
    if let Some(extra) = rules.extra_breakpoints() {
        report("extra_breakpoints", ranges::too_many(&styles, breakpoints.as_deref(), extra));
    }
    if let Some(narrowest) = rules.narrowest_range() {
        report("narrowest_range", ranges::too_narrow(&styles, &breakpoints.unwrap_or_default(), narrowest));
    }
    if let Some(allowed) = rules.nudges() {
        report("nudges", nudges::too_many(allowed, &styles, &reference_styles, reference.page_audits));
    }
    let mut seen = HashSet::new();
    violations.retain(|violation| seen.insert(violation.to_string()));
    violations
}
