//! Turns a plan's edits into findings: each edit takes the place of the findings that it makes vanish.

use std::collections::HashMap;

use fidelis_core::css::properties::{Effect, effect};
use fidelis_core::css::shown_value;
use fidelis_core::error::Result;
use fidelis_core::explain::causes;
use fidelis_core::layout::Tree;
use fidelis_core::result::{CLASS, Declaration, Finding, FindingKind, Gain, Property, Stage, Verdict, View};
use serde_json::json;

use super::plan::Plan;
use super::source::{self, Change, Origin};
use super::workbench::{Standing, Workbench, mean_distance};

/// Up to this many steps are each captured. More are told with the gain of all.
const MAX_CAPTURED: usize = 5;
/// The most longhands by which one changed declaration is listed. Past it, the declaration is listed as written.
const MAX_LONGHANDS: usize = 2;

/// Changes that are made together.
struct Step {
    changes: Vec<Change>,
    properties: Vec<Property>,
    gain: Gain,
    /// The findings that are left after it, in each kept view.
    left: Vec<Vec<Finding>>,
}

/// Gives the findings of a comparison's views the edits that were verified, and takes every other edit from them.
pub(super) fn attach(bench: &mut Workbench, plan: &Plan, views: &mut [View]) -> Result<()> {
    let mut steps = steps(bench, plan)?;
    bench.restore(&source::Edits::new())?;
    bench.adopt(&plan.start)?;
    for step in &mut steps {
        step.properties = properties(bench, plan, &step.changes)?;
    }
    let mut by_id = HashMap::new();
    let mut owners = Vec::from_iter(views.iter().map(|view| vec![None; view.findings.len()]));
    for (at, open) in bench.views.iter().enumerate() {
        let view = &views[open.kept.view];
        for (index, finding) in view.findings.iter().enumerate() {
            owners[open.kept.view][index] = owner(bench, at, &steps, finding);
            by_id.extend(owners[open.kept.view][index].map(|step| (causes::id(view, index), step)));
        }
    }
    for (index, view) in views.iter_mut().enumerate().filter(|(_, view)| view.verdict == Verdict::Fail) {
        let open = bench.views.iter().position(|open| open.kept.view == index);
        // A view in which nothing was tried follows those that have the same finding.
        let owner =
            |at: usize| if open.is_some() { owners[index][at] } else { by_id.get(&causes::id(view, at)).copied() };
        let owners = Vec::from_iter((0..view.findings.len()).map(owner));
        let mut rest = Vec::from_iter(owners.into_iter().zip(view.findings.drain(..)));
        for (number, step) in steps.iter().enumerate() {
            let vanished =
                Vec::from_iter(rest.extract_if(.., |(owner, _)| *owner == Some(number)).map(|(_, finding)| finding));
            view.findings.extend(finding(bench, open, step, vanished));
        }
        view.findings.extend(rest.into_iter().map(|(_, finding)| Finding { properties: Vec::new(), ..finding }));
        view.findings.sort_by_key(|finding| finding.rank(finding.share));
    }
    Ok(())
}

/// A step for each block's measured values, and one for its layout. One that does not lower the distance by itself, since
/// another mistake made up for it, is joined with the next.
fn steps(bench: &mut Workbench, plan: &Plan) -> Result<Vec<Step>> {
    let mut groups: Vec<Vec<Change>> = Vec::new();
    for change in bench.changes() {
        let is_classes = matches!(bench.styles.blocks[change.block].origin, Origin::Utilities(_));
        let key = |change: &Change| {
            (change.block, is_classes || plan.measured.contains(&(change.block, change.name.clone())))
        };
        match groups.iter_mut().find(|group| key(&group[0]) == key(&change)) {
            Some(group) => group.push(change),
            None => groups.push(vec![change]),
        }
    }
    let (count, widths) = (groups.len(), Vec::from_iter(plan.start.iter().map(|view| view.view.width)));
    let mean = |standing: &Standing| (mean_distance(standing) * 1e4).ceil() / 1e4;
    let step = |changes, before: f64, after: &Standing, together: usize| {
        let gain = Gain { before, after: mean(after), widths: widths.clone(), together: together as u32 };
        Step { changes, properties: Vec::new(), gain, left: Vec::new() }
    };
    let left = |after: &Standing| Vec::from_iter(after.iter().map(|view| view.explain(false, &mut |_, _| None)));
    if count > MAX_CAPTURED {
        let left = left(&plan.best.standing);
        return Ok(groups
            .into_iter()
            .map(|changes| Step {
                left: left.clone(),
                ..step(changes, mean(&plan.start), &plan.best.standing, count - 1)
            })
            .collect());
    }
    let (mut steps, mut pending) = (Vec::<Step>::new(), Vec::new());
    for (number, changes) in (1..).zip(groups) {
        pending.extend(changes);
        bench.restore(&bench.styles.edits_of(steps.iter().flat_map(|step| &step.changes).chain(&pending)))?;
        let after = if number == count { plan.best.standing.clone() } else { bench.capture()? };
        let before = steps.last().map_or(mean(&plan.start), |last| last.gain.after);
        if mean(&after) < before {
            steps.push(Step { left: left(&after), ..step(std::mem::take(&mut pending), before, &after, 0) });
        }
    }
    Ok(steps)
}

/// The first of a block's elements that is out of place or drawn otherwise, with its view.
fn subject(bench: &Workbench, block: usize, view: Option<usize>) -> Option<(usize, usize)> {
    let views = (0..bench.views.len()).rev().filter(|&at| view.is_none_or(|view| view == at));
    let mut all = views.flat_map(|at| bench.views[at].styled[block].iter().map(move |&element| (at, element)));
    let is_wrong = |&(at, element): &(usize, usize)| {
        let view = &bench.views[at];
        view.now.scored.mask.sum(view.now.scored.in_reference(view.layout().elements[element].bounds.rect())) > 0
    };
    all.clone().find(is_wrong).or(all.next())
}

/// The bench must be without edits.
fn properties(bench: &mut Workbench, plan: &Plan, changes: &[Change]) -> Result<Vec<Property>> {
    let mut all = Vec::new();
    for change in changes {
        let (index, styles) = (change.block, &bench.styles);
        let (block, rule, subject) =
            (&styles.blocks[index], source::locate(styles, change), subject(bench, index, None));
        let element = subject.map(|(view, element)| bench.views[view].layout().elements[element].clone());
        let selector = element
            .as_ref()
            .filter(|_| block.origin != Origin::NewRule)
            .map_or(&block.selector, |it| &it.selector)
            .clone();
        let common = Property { selector, rule, verified: true, ..Property::default() };
        if let Some([actual, expected]) = plan
            .best
            .edits
            .get(&index)
            .and_then(|declared| styles.swap(index, declared))
            .map(|swap| swap.map(|it| it.join(" ")))
        {
            let is_for_children = matches!(&block.origin, Origin::Utilities(own) if own.variant.is_for_children);
            let parent = subject.zip(element.and_then(|it| it.parent)).filter(|_| is_for_children);
            let selector = parent.map_or(common.selector, |((view, _), parent)| {
                bench.views[view].layout().elements[parent].selector.clone()
            });
            let rule = common.rule.map(|rule| Declaration {
                selector: selector.clone(),
                text: actual.clone(),
                media: None,
                ..rule
            });
            all.push(Property {
                name: CLASS.into(),
                replacement: Some(expected.clone()),
                selector,
                expected,
                actual,
                rule,
                verified: true,
            });
            continue;
        }
        let (written, after) = (
            change.written.map(|at| block.written[at].value.clone()),
            styles.edits_of([change]).remove(&index).unwrap_or_default(),
        );
        let texts = json!([styles.css(index, &block.written), styles.css(index, &after)]);
        // A new rule is told whole.
        let together = changes
            .iter()
            .filter(|other| if block.origin == Origin::NewRule { other.block == index } else { *other == change });
        let replacement = Vec::from_iter(together.filter_map(|it| Some(it.after.as_ref()?.text()))).join("; ");
        let left_over = || {
            let layout = subject.and_then(|(view, _)| plan.best.standing[view].sides[1].layout.as_ref());
            let after = layout.and_then(|layout| layout.elements.iter().find(|it| it.selector == common.selector));
            let value = after
                .map(|it| it.style(&change.name))
                .filter(|value| !value.is_empty() && !matches!(&*change.name, "width" | "height"));
            value.unwrap_or("revert").to_owned()
        };
        let mut longhands: Vec<[String; 3]> = bench.views[0].tab.call("longhands", texts)?;
        if !(1..=MAX_LONGHANDS).contains(&longhands.len()) || longhands.iter().any(|[.., value]| value.is_empty()) {
            longhands = vec![[
                change.name.clone(),
                written.unwrap_or_default(),
                change.after.as_ref().map_or_else(left_over, |it| it.value.clone()),
            ]];
        }
        all.extend(longhands.into_iter().map(|[name, old, new]| {
            Property {
                actual: shown_value(
                    element
                        .as_ref()
                        .filter(|_| old.is_empty() || old == "initial")
                        .map_or(&old, |element| element.style(&name)),
                ),
                expected: shown_value(&new),
                replacement: Some(replacement.clone()),
                name,
                ..common.clone()
            }
        }));
    }
    all.dedup();
    Ok(all)
}

/// The step that makes a finding of a kept view vanish.
fn owner(bench: &Workbench, view: usize, steps: &[Step], finding: &Finding) -> Option<usize> {
    // A finding that is only described differently is still there. Trials do not scroll through boxes.
    let is_same = |left: &Finding| left.stage == finding.stage && left.home.grown(1, 1).overlaps(finding.home);
    let first =
        steps.iter().position(|step| !step.left[view].iter().any(is_same)).filter(|_| finding.within.is_none())?;
    if steps[first].gain.together == 0 {
        return Some(first);
    }
    let (open, tree) = (&bench.views[view], Tree::new(bench.views[view].layout()));
    let element =
        tree.layout.elements.iter().position(|it| Some(&it.selector) == finding.selector.as_ref()).unwrap_or(0);
    let is_about = |property: &Property| match finding.stage {
        Some(Stage::Style) => {
            property.name == CLASS
                || matches!(effect(&property.name), Effect::Paint | Effect::Type)
                || property.name.starts_with("--")
        }
        _ => !matches!(effect(&property.name), Effect::Paint | Effect::Type),
    };
    let styles = |outer: usize, step: &Step| {
        open.blocks[outer].contains(&step.changes[0].block) && step.properties.iter().any(is_about)
    };
    tree.lineage(element).find_map(|outer| steps.iter().position(|step| styles(outer, step))).or(Some(usize::MAX))
}

/// The one finding for a step in a view, from those that it made vanish there.
fn finding(bench: &Workbench, view: Option<usize>, step: &Step, mut vanished: Vec<Finding>) -> Option<Finding> {
    let first = step.properties.first()?;
    let share = vanished.iter().map(|finding| finding.share).sum::<f64>().clamp(1e-4, 1.0);
    vanished.sort_by(|a, b| b.share.total_cmp(&a.share));
    let is_own = |finding: &&Finding| {
        finding.selector.as_ref() == Some(&first.selector) && finding.share >= vanished[0].share / 4.0
    };
    // Among many edits, a finding of place cannot be laid at the door of one.
    let is_fitting = |finding: &&Finding| {
        step.gain.together == 0
            || finding.properties.iter().any(|own| step.properties.iter().any(|it| it.name == own.name))
    };
    let seen = vanished.iter().find(is_own).or(vanished.first()).filter(is_fitting).cloned();
    let base = seen.or_else(|| {
        let (at, element) = subject(bench, step.changes[0].block, Some(view?))?;
        let (open, tree) = (&bench.views[at], Tree::new(bench.views[at].layout()));
        let (kind, stage) = match effect(&first.name) {
            _ if first.expected.starts_with('#') => (FindingKind::Color, Stage::Style),
            Effect::Type => (FindingKind::Font, Stage::Style),
            Effect::Paint => (FindingKind::Changed, Stage::Style),
            _ => (FindingKind::Moved, Stage::Spacing),
        };
        let message = match (first.actual.as_str(), first.expected.as_str()) {
            ("", expected) => format!("{} lacks {} {expected}", tree.name(element), first.name),
            (actual, "") => format!("{} has {} {actual}, and should not", tree.name(element), first.name),
            (actual, expected) => format!("{} has {} {actual}, expected {expected}", tree.name(element), first.name),
        };
        let (rect, text) = (tree.rect(element), Some(tree.quote(element)).filter(|quote| !quote.is_empty()));
        let (selector, expected, actual) =
            (Some(tree.element(element).selector.clone()), Some(first.expected.clone()), Some(first.actual.clone()));
        Some(Finding {
            kind,
            stage: Some(stage),
            rect,
            home: open.now.scored.in_reference(rect),
            selector,
            text,
            expected,
            actual,
            message,
            ..Finding::default()
        })
    })?;
    Some(Finding { share, properties: step.properties.clone(), gain: Some(step.gain.clone()), ..base })
}
