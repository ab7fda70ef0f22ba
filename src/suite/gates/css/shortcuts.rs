//! The rules against pasting, tracing and framing, for any kind of candidate.

use fidelis_core::result::{Comparison, Shortcut, ShortcutKind, View};

use crate::result::run::Violation;
use crate::suite::config::CssRules;

/// From this share on, a picture holds all of a view's text.
const ALL_TEXT: f64 = 0.9;

/// For each rule that a comparison's shortcuts break, the largest of them.
pub(crate) fn shortcuts(rules: &CssRules, comparison: &Comparison) -> Vec<Violation> {
    let rule_of = |shortcut: &Shortcut| match shortcut.kind {
        ShortcutKind::Pasted | ShortcutKind::Traced => {
            let allowed = rules.pasted_pictures()?;
            // A title slide may have fewer letters than are allowed for a logo.
            (shortcut.letters.is_none_or(|letters| letters > allowed) || shortcut.share > ALL_TEXT)
                .then_some("pasted_pictures")
        }
        ShortcutKind::Framed => (shortcut.share * 100.0 > f64::from(rules.framing()?)).then_some("framing"),
        _ => None,
    };
    let all = comparison.views.iter().flat_map(|view| view.shortcuts.iter().map(move |shortcut| (view, shortcut)));
    let mut broken =
        Vec::from_iter(all.filter(|_| rules.enabled).filter_map(|(view, it)| Some((rule_of(it)?, view, it))));
    broken.sort_by(|a, b| a.0.cmp(b.0).then(b.2.share.total_cmp(&a.2.share)));
    broken.dedup_by_key(|(rule, ..)| *rule);
    let violation = |(rule, view, shortcut): (&str, &View, &Shortcut)| Violation {
        rule: rule.into(),
        file: shortcut.file.clone().unwrap_or_else(|| comparison.candidate.clone()),
        line: shortcut.line,
        message: view.page.map(|page| format!("on page {page}, ")).unwrap_or_default() + &shortcut.message,
    };
    broken.into_iter().map(violation).collect()
}
