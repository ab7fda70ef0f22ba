//! Tells what a step of the search changed, and joins the findings that it made vanish into one.

use std::path::PathBuf;
use std::sync::Arc;

use fidelis_core::css::properties::{Effect, effect, is_inherited};
use fidelis_core::css::shown_value;
use fidelis_core::error::Result;
use fidelis_core::explain::{self, causes};
use fidelis_core::result::{CLASS, Declaration, Finding, FindingKind, Gain, Property, Rect, Verdict, View};

use super::assessment::{Assessment, mean_distance};
use super::component;
use super::propose::wrongness;
use super::source::{ClassSwap, Edit, Origin, Styles};
use super::view::OpenView;

/// The most longhands by which one changed declaration is listed. Past it, the declaration is listed as written.
const MAX_LONGHANDS: usize = 2;

/// One step, in the terms of a result.
pub(super) struct Advice {
    properties: Vec<Property>,
    gain: Gain,
    /// The start of the text of the first property's element.
    quote: Option<String>,
    views: Vec<Outcome>,
}

/// What a step did in one view.
struct Outcome {
    /// The view's index in the comparison.
    index: usize,
    /// The box of the element that it is named by, in the candidate and in the reference.
    place: Option<[Rect; 2]>,
    has_helped: bool,
    /// The findings that were left.
    left: Vec<Finding>,
}

/// Describes edits, and adds them to `styles`. The views must stand as they did at the start of the search.
pub(super) fn describe(
    views: &mut [OpenView],
    styles: &mut Styles,
    edits: &[Edit],
    [before, after]: [&[Arc<Assessment>]; 2],
) -> Result<Advice> {
    let gain_in = |at: usize| before[at].distance - after[at].distance;
    let best = (0..views.len()).max_by(|&a, &b| gain_in(a).total_cmp(&gain_in(b))).unwrap_or_default();
    let (mut properties, mut quote) = (Vec::new(), None);
    for edit in edits {
        let styling = (0..views.len()).filter(|&at| !views[at].styled[edit.block].is_empty());
        let view = &mut views[styling.min_by_key(|&at| at != best).unwrap_or(best)];
        let (now, subject) = (view.now.clone(), subject(view, edit));
        let element = subject.map(|subject| &now.layout.elements[subject]);
        quote = quote.or(subject.map(|subject| explain::quote(&now.layout, subject)));
        let block = &styles.blocks[edit.block];
        let selector =
            element.filter(|_| block.origin != Origin::NewRule).map_or(&block.selector, |element| &element.selector);
        let swap = if let Origin::Classes(swap) = block.origin { styles.swaps.get(swap) } else { None };
        properties.extend(swap.map(|swap| class_property(swap, selector, &styles.markup_places)));
        for (name, value) in edit.values.iter().filter(|_| swap.is_none()) {
            let single = Edit::new(edit.block, name, value);
            let mut changed =
                view.tab.longhands(&styles.css(edit.block, None), &styles.css(edit.block, Some(&single)))?;
            if !(1..=MAX_LONGHANDS).contains(&changed.len()) || changed.iter().any(|[.., value]| value.is_empty()) {
                let old = styles
                    .declarations(edit.block, None)
                    .iter()
                    .rfind(|current| current.name == name)
                    .map(|current| current.value.to_owned());
                changed = vec![[name.clone(), old.unwrap_or_default(), value.clone()]];
            }
            let (rule, replacement) = styles.locate(&single, name);
            properties.extend(changed.into_iter().map(|[name, old, new]| Property {
                actual: shown_value(
                    element.filter(|_| old.is_empty() || old == "initial").map_or(&old, |element| element.style(&name)),
                ),
                expected: shown_value(&new),
                selector: selector.clone(),
                rule: rule.clone(),
                replacement: Some(replacement.clone()),
                verified: true,
                name,
            }));
        }
        styles.edits.push(edit.clone());
    }
    let outcome = |(at, view): (usize, &OpenView)| {
        let rect = edits
            .first()
            .and_then(|edit| subject(view, edit))
            .map(|subject| view.now.layout.elements[subject].bounds.rect());
        Outcome {
            index: view.index,
            place: rect.map(|rect| [rect, view.now.scored.in_reference(rect)]),
            has_helped: gain_in(at) > 0.0,
            left: after[at].findings(),
        }
    };
    let mean = |views: &[Arc<Assessment>]| (mean_distance(views) * 1e4).ceil() / 1e4;
    let gain = Gain {
        before: mean(before),
        after: mean(after),
        widths: before.iter().map(|view| view.reference.width()).collect(),
    };
    Ok(Advice {
        properties,
        gain,
        quote: quote.filter(|quote| !quote.is_empty()),
        views: views.iter().enumerate().map(outcome).collect(),
    })
}

/// A swap of classes as a property, with the line of markup to edit if one of `places` has it.
fn class_property(swap: &ClassSwap, selector: &str, places: &[PathBuf]) -> Property {
    let (actual, expected) = (swap.had.join(" "), swap.wanted.join(" "));
    let place = places.iter().find_map(|place| component::find(place, swap));
    let rule = place.map(|(file, line)| Declaration {
        selector: selector.into(),
        text: actual.clone(),
        file,
        line,
        media: None,
    });
    let (name, selector, replacement) = (CLASS.into(), selector.into(), Some(expected.clone()));
    Property { name, selector, expected, actual, rule, replacement, verified: true }
}

/// The element that an edit is named by: of those that its block styles, the first that is about as wrong as any.
fn subject(view: &OpenView, edit: &Edit) -> Option<usize> {
    let wrong = |index: usize| wrongness(&view.now, &view.now.layout.elements[index]);
    let elements = &view.styled[edit.block];
    let most = elements.iter().map(|&index| wrong(index)).fold(0.0, f32::max);
    elements.iter().copied().find(|&index| wrong(index) >= most / 4.0)
}

/// Gives the findings of a comparison's views the edits that were verified, and takes every other edit from them.
pub(super) fn attach(advice: &[Advice], views: &mut [View]) {
    let ids: Vec<Vec<String>> =
        views.iter().map(|view| (0..view.findings.len()).map(|at| causes::id(view, at)).collect()).collect();
    // For each finding, the step that it belongs to.
    let mut owners: Vec<Vec<Option<usize>>> = ids.iter().map(|ids| vec![None; ids.len()]).collect();
    for (step, outcome) in
        advice.iter().enumerate().flat_map(|(step, advice)| advice.views.iter().map(move |outcome| (step, outcome)))
    {
        for (owner, finding) in owners[outcome.index].iter_mut().zip(&views[outcome.index].findings) {
            // A finding that is only described differently is still there. A shift is not what lies at its start.
            let is_same = |left: &Finding| {
                (left.kind == FindingKind::Moved) == (finding.kind == FindingKind::Moved)
                    && left.home.grown(1, 1).overlaps(finding.home)
            };
            // Trials do not scroll through boxes.
            let is_left = finding.within.is_some() || outcome.left.iter().any(is_same);
            *owner = owner.or((outcome.has_helped && !is_left).then_some(step));
        }
    }
    // A view in which nothing was tried follows those that have the same finding.
    let known = ids.iter().flatten().zip(owners.iter().flatten()).filter_map(|(id, owner)| Some((id, (*owner)?)));
    let known: std::collections::HashMap<&String, usize> = known.collect();
    for (index, view) in views.iter_mut().enumerate().filter(|(_, view)| view.verdict == Verdict::Fail) {
        let outcomes: Vec<Option<&Outcome>> =
            advice.iter().map(|advice| advice.views.iter().find(|outcome| outcome.index == index)).collect();
        let owner = |at: usize| {
            if outcomes.iter().any(Option::is_some) { owners[index][at] } else { known.get(&ids[index][at]).copied() }
        };
        let mut rest: Vec<(Option<usize>, Finding)> =
            view.findings.drain(..).enumerate().map(|(at, finding)| (owner(at), finding)).collect();
        for (step, advice) in advice.iter().enumerate() {
            let own: Vec<Finding> =
                rest.extract_if(.., |(owner, _)| *owner == Some(step)).map(|(_, finding)| finding).collect();
            view.findings.extend(advice.finding(own, outcomes[step]));
        }
        view.findings.extend(rest.into_iter().map(|(_, finding)| Finding { properties: Vec::new(), ..finding }));
    }
}

impl Advice {
    /// The one finding for this step in a view, from those that it made vanish there, largest first.
    fn finding(&self, vanished: Vec<Finding>, outcome: Option<&Outcome>) -> Option<Finding> {
        let first = self.properties.first()?;
        let share = vanished.iter().map(|finding| finding.share).sum::<f64>().clamp(1e-4, 1.0);
        let is_own = |finding: &&Finding| finding.selector.as_ref() == Some(&first.selector);
        let seen = vanished.iter().find(is_own).filter(|own| own.share >= vanished[0].share / 4.0).or(vanished.first());
        let kind = match effect(&first.name) {
            _ if first.expected.starts_with('#') && (first.name.ends_with("color") || first.name.starts_with("--")) => {
                FindingKind::Color
            }
            Effect::Type => FindingKind::Font,
            _ => FindingKind::Changed,
        };
        // The pixels tell best how something moved or went missing, and the edit how it is painted or set.
        let is_told_by_pixels = |seen: &&Finding| match effect(&first.name) {
            _ if first.name == CLASS => true,
            Effect::Paint => {
                seen.kind == kind && is_own(seen) && kind == FindingKind::Color
                    || matches!(&*first.name, "visibility" | "opacity")
            }
            Effect::Type => seen.kind == kind && (is_own(seen) || is_inherited(&first.name)),
            _ => {
                !matches!(seen.kind, FindingKind::Font | FindingKind::Color) && !first.name.starts_with("border")
                    || kind == seen.kind
            }
        };
        let base = seen.filter(is_told_by_pixels).cloned().or_else(|| {
            let place = outcome.filter(|outcome| outcome.has_helped).and_then(|outcome| outcome.place);
            let [rect, home] = seen.map(|seen| [seen.rect, seen.home]).or(place)?;
            let name =
                self.quote.as_ref().map_or(first.selector.clone(), |quote| format!("{} \"{quote}\"", first.selector));
            let has = if first.actual.is_empty() {
                format!("lacks {}", first.name)
            } else {
                format!("has {} {}", first.name, first.actual)
            };
            Some(Finding {
                kind,
                rect,
                home,
                selector: Some(first.selector.clone()),
                text: self.quote.clone(),
                expected: Some(first.expected.clone()),
                actual: Some(first.actual.clone()),
                message: format!("{name} {has}, expected {}", first.expected),
                ..Finding::default()
            })
        })?;
        // The size that was tried is surer than the one that was measured.
        let base = match &*first.name {
            "font-size" if base.expected.is_some() => {
                Finding { expected: Some(first.expected.clone()), actual: Some(first.actual.clone()), ..base }
            }
            _ => base,
        };
        Some(Finding { share, properties: self.properties.clone(), gain: Some(self.gain.clone()), ..base })
    }
}
