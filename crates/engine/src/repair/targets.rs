//! The links of all views as they stand, and what a trial gains by them.

use std::collections::HashSet;

use fidelis_core::difference::Evidence;
use fidelis_core::difference::content::ContentDifference;
use fidelis_core::error::Result;
use fidelis_core::layout::Tree;
use serde_json::json;

use super::links::{self, Link, LinkKind};
use super::solver::{self, Equation};
use super::source::{Edits, Setting};
use super::workbench::{Effects, Scope, Standing, Workbench, passes};

const WATCHED: &str = "links";
/// How much more the links of a view count that passed at the start.
const PASSING_WEIGHT: f32 = 4.0;
/// What a thing's place counts beside its link, and for how many things at most.
const PLACE_WEIGHT: (f32, f32) = (0.3, 60.0);
/// The most elements between a link's ends that are suspected.
const MAX_BETWEEN: usize = 3;

pub(super) struct Targets {
    pub views: Vec<ViewTargets>,
}

pub(super) struct ViewTargets {
    /// With their errors as they are now.
    pub links: Vec<Link>,
    lengths: Vec<f32>,
    place_weight: f32,
}

/// An element whose styles may be why a link is wrong.
#[derive(Clone, Copy)]
pub(super) struct Suspect {
    pub view: usize,
    pub element: usize,
    pub link: usize,
}

/// What a trial does to the links.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub gained: f32,
    pub lost: f32,
    /// The gain of the places, which the links add up to.
    pub placed: f32,
    /// Whether it removes nearly all of some link's error.
    pub mends: bool,
    /// The number of things that it puts in the right row or column.
    pub arranged: f32,
}

impl ViewTargets {
    /// How much longer each link has become.
    pub(super) fn changes(&self, lengths: &[(usize, f32)]) -> Vec<(usize, f32)> {
        lengths.iter().map(|&(link, length)| (link, length - self.lengths[link])).collect()
    }

    /// The sums of some amounts along the links, for each link's second point.
    pub(super) fn summed(&self, amounts: impl IntoIterator<Item = (usize, f32)>) -> Vec<f32> {
        let mut sums = vec![0.0; self.links.len()];
        amounts.into_iter().for_each(|(link, amount)| sums[link] = amount);
        for (index, link) in self.links.iter().enumerate() {
            sums[index] += link.parent.map_or(0.0, |parent| sums[parent]);
        }
        sums
    }

    /// An equation for the place of each link's second point.
    pub(super) fn places(&self) -> Vec<Equation> {
        let place = |(link, error): (&Link, f32)| {
            Equation::new(
                error,
                link.slack,
                if link.kind == LinkKind::Length { link.weight * self.place_weight } else { 0.0 },
            )
        };
        self.links.iter().zip(self.summed(self.links.iter().map(|link| link.error).enumerate())).map(place).collect()
    }
}

impl Targets {
    /// From the views' last captures, since which there must have been no edit.
    pub(super) fn watch(bench: &mut Workbench) -> Result<Self> {
        Self::watch_with(bench, links::changed_content)
    }

    /// The same, as if no content differed.
    pub(super) fn watch_all(bench: &mut Workbench) -> Result<Self> {
        Self::watch_with(bench, |_| Vec::new())
    }

    fn watch_with(bench: &mut Workbench, changed: fn(&Evidence) -> Vec<ContentDifference>) -> Result<Self> {
        let of_view = |view: &super::workbench::OpenView| {
            let height = view.kept.request(1).map_or(0, |request| request.height);
            let mut links = view
                .now
                .with_evidence(|evidence| links::find(&evidence, changed(&evidence), view.now.extra_scroll, height));
            let factor = bench.urgency * if passes(&view.kept.measured) { PASSING_WEIGHT } else { 1.0 };
            links.iter_mut().for_each(|link| link.weight *= factor);
            links
        };
        let links = Vec::from_iter(bench.views.iter().map(of_view));
        let lengths: Vec<Vec<f32>> = bench.call_all("watchLinks", |view| json!([links[view]]))?;
        let view = |(links, lengths): (Vec<Link>, _)| ViewTargets {
            place_weight: PLACE_WEIGHT.0 * (PLACE_WEIGHT.1 / links.len() as f32).min(1.0),
            links,
            lengths,
        };
        Ok(Self { views: links.into_iter().zip(lengths).map(view).collect() })
    }

    pub(super) fn loss(&self) -> f32 {
        let places = self.views.iter().flat_map(ViewTargets::places).map(|place| place.loss(0.0) / 2.0);
        self.views.iter().flat_map(|view| &view.links).map(Link::loss).chain(places).sum()
    }

    /// Whether links down the page are wrong by so many different amounts that no few lengths can be why.
    pub(super) fn has_many_mistakes(&self) -> bool {
        const MANY: usize = 9;
        let amounts = |view: &ViewTargets| {
            let wrong = view.links.iter().filter(|link| {
                link.kind == LinkKind::Length && link.axis == 1 && link.is_wrong() && link.error.abs() < 16.0
            });
            wrong.map(|link| link.error.round() as i32).collect::<HashSet<_>>().len()
        };
        self.views.iter().all(|view| amounts(view) >= MANY)
    }

    /// Reads the links again after an edit.
    pub(super) fn update(&mut self, bench: &mut Workbench) -> Result<()> {
        for (view, lengths) in self.views.iter_mut().zip(bench.call_all::<Vec<f32>>("read", |_| json!([WATCHED]))?) {
            view.links
                .iter_mut()
                .zip(lengths.iter().zip(&view.lengths))
                .for_each(|(link, (now, before))| link.error += now - before);
            view.lengths = lengths;
        }
        Ok(())
    }

    pub(super) fn attempt<'s>(
        &self,
        bench: &mut Workbench,
        trials: impl IntoIterator<Item = &'s Vec<Setting>>,
    ) -> Result<Vec<Effects<f32>>> {
        bench.attempt_settings(WATCHED, trials)
    }

    /// Whether the page loses less than a price by some edits that take another back.
    pub(super) fn is_dispensable(&self, bench: &mut Workbench, without: &Edits, price: f32) -> Result<bool> {
        // No edit is kept for want of a trial.
        bench.trials_left = bench.trials_left.max(1);
        let outcome =
            bench.attempt(WATCHED, std::slice::from_ref(without))?.first().map(|effects| self.outcome(effects, None));
        Ok(outcome.is_some_and(|it| {
            it.lost - it.gained < 0.05 && it.placed > -4.0 * price || it.lost - it.gained - it.placed.min(0.0) < price
        }))
    }

    pub(super) fn outcome(&self, effects: &Effects<f32>, scope: Option<&Scope>) -> Outcome {
        let mut outcome = Outcome::default();
        for (_, (view, lengths)) in
            self.views.iter().zip(effects).enumerate().filter(|(at, _)| scope.is_none_or(|scope| scope.holds[*at]))
        {
            let changes = view.changes(lengths);
            for (link, change) in changes.iter().map(|&(link, change)| (&view.links[link], change)) {
                let gain = link.loss() - link.equation().loss(change);
                *(if gain > 0.0 { &mut outcome.gained } else { &mut outcome.lost }) += gain.abs();
                let mends = link.is_wrong() && (link.error + change).abs() <= link.slack.max(link.error.abs() / 5.0);
                outcome.mends |= mends;
                outcome.arranged += f32::from(
                    link.kind == LinkKind::Rearranged
                        && link.is_wrong()
                        && (link.error + change).abs() <= link.error.abs() / 3.0,
                ) / 2.0;
            }
            if !changes.is_empty() {
                outcome.placed += solver::gain(&view.places(), view.summed(changes).into_iter().enumerate());
            }
        }
        outcome
    }

    /// The elements around each wrong link that is wanted, from the worst link.
    pub(super) fn suspects(&self, bench: &Workbench, is_wanted: impl Fn(&Link) -> bool) -> Vec<Suspect> {
        let trees = Vec::from_iter(bench.views.iter().map(|view| Tree::new(view.layout())));
        let all = self
            .views
            .iter()
            .enumerate()
            .flat_map(|(view, own)| own.links.iter().enumerate().map(move |(index, link)| (view, index, link)));
        let mut wrong = Vec::from_iter(all.filter(|(.., link)| link.is_wrong() && is_wanted(link)));
        wrong.sort_by(|a, b| b.2.loss().total_cmp(&a.2.loss()));
        let (mut seen, mut suspects) = (HashSet::new(), Vec::new());
        for (view, index, link) in wrong {
            let elements = around(&trees[view], link).into_iter();
            let is_new = |element: &usize| seen.insert((view, *element, link.axis, link.kind == LinkKind::Length));
            suspects.extend(elements.filter(is_new).map(|element| Suspect { view, element, link: index }));
        }
        suspects
    }
}

/// The weight of the content that differs.
pub(super) fn changed_content(standing: &Standing) -> f32 {
    standing
        .iter()
        .flat_map(|view| view.with_evidence(|evidence| links::changed_content(&evidence)))
        .map(|it| it.weight)
        .sum()
}

/// The elements from each end of a link up to the one that holds both, those between them, and those that give that one its width.
fn around(tree: &Tree, link: &Link) -> Vec<usize> {
    let ends = link.points.map(|point| point.element.unwrap_or(0));
    let common = tree.common_ancestor(ends).unwrap_or(0);
    let [first, second] = ends.map(|end| Vec::from_iter(tree.lineage(end).take_while(|&outer| outer != common)));
    let [from, to] = [first.last().copied().unwrap_or(common), second.last().copied().unwrap_or(usize::MAX)];
    let is_page_end = link.points[1].element.is_none();
    let between = tree.children(common).filter(|child| from < *child && *child < to).take(MAX_BETWEEN);
    let outer = tree.lineage(common).take(if link.axis == 0 || link.kind != LinkKind::Length { 5 } else { 2 });
    let mut all = Vec::from_iter(second.iter().copied().chain(outer).chain(first.iter().copied()).chain(between));
    // What the page is too wide or too tall by may be any element's.
    if is_page_end && link.kind != LinkKind::Length {
        let page = tree.rect(0);
        all.extend(
            (0..tree.layout.elements.len())
                .filter(|&index| tree.rect(index).right() > page.right() + 1)
                .take(2 * MAX_BETWEEN),
        );
    }
    all
}
