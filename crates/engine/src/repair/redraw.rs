//! Edits that only a capture can judge: the reference's own classes, and paint that was not measured.

use std::collections::HashSet;

use fidelis_core::difference::content;
use fidelis_core::error::Result;
use fidelis_core::layout::Tree;
use fidelis_core::result::CLASS;
use fidelis_source::OpenedSource;
use serde_json::{Value, json};

use super::keywords::Declarations;
use super::loading::{Access, Loaded};
use super::source::{self, Block, File, Origin, Setting};
use super::workbench::{CAPTURE, Standing, Workbench, mean_distance, open_tab, passes};
use super::{fitting, keywords, owners};

/// The part by which an edit must lower the distance. Less is not worth a change.
const MIN_GAIN: f64 = 0.005;
/// The same for a keyword that nothing measured speaks for. A bullet in the place of a missing icon gains a little too.
const MIN_GUESS_GAIN: f64 = 0.1;
/// The most keywords that are captured in one round.
const MAX_KEYWORDS: usize = 6;
/// How many of the elements from a text outwards are suspected of hiding it.
const MAX_HIDING_DEPTH: usize = 5;

/// Whether the views are closer to the reference on average, by enough, and none that passed now fails.
pub(super) fn is_closer(after: &Standing, before: &Standing) -> bool {
    let passing = |views: &Standing| views.iter().filter(|view| passes(view)).count();
    let least = if passing(after) > passing(before) { 0.0 } else { MIN_GAIN };
    mean_distance(after) < (1.0 - least) * mean_distance(before)
        && after.iter().zip(before).all(|(after, before)| passes(after) || !passes(before))
}

/// Keeps some settings if the page is closer with them by a part of its distance, and says whether it is.
fn keep_if_closer(bench: &mut Workbench, settings: &[Setting], part: f64) -> Result<bool> {
    if bench.trials_left < CAPTURE {
        return Ok(false);
    }
    let edits = bench.styles.edits.clone();
    bench.apply_settings(settings)?;
    let after = bench.capture()?;
    let before = bench.standing();
    let is_kept = is_closer(&after, &before) && mean_distance(&after) < (1.0 - part) * mean_distance(&before);
    if is_kept { bench.adopt(&after) } else { bench.restore(&edits) }.map(|()| is_kept)
}

/// Adds a block for each swap of classes that the widest failing view suggests, and gives the classes that they add.
pub(super) fn add_swaps(
    bench: &mut Workbench,
    loaded: &Loaded,
    access: &Access,
    reference: &dyn OpenedSource,
) -> Result<Vec<String>> {
    let Some(view) = bench.views.iter().rfind(|view| !passes(&view.now) && view.now.sides[0].layout.is_some()) else {
        return Ok(Vec::new());
    };
    let (now, kept) = (view.now.clone(), view.kept);
    let [Some(expected), Some(actual)] = now.sides.each_ref().map(|side| side.layout.as_ref()) else {
        return Ok(Vec::new());
    };
    let swaps = source::class_swaps(expected, actual);
    let classes = Vec::from_iter(swaps.iter().flat_map(|swap| swap.wanted.iter().chain(&swap.kept)).cloned());
    if !classes.is_empty() && bench.styles.files.iter().any(File::has_utilities) {
        let lent: Value = open_tab(reference, kept, 0)?.call("lendRules", json!([classes]))?;
        bench.call_all::<()>("borrowRules", |_| json!([lent]))?;
    }
    let mut blocks = Vec::new();
    for swap in swaps {
        let (members, files) = (
            Vec::from_iter(actual.elements.iter().filter(|it| swap.selectors.contains(&it.selector))),
            &mut bench.styles.files,
        );
        let is_editable =
            |path: &std::path::Path| loaded.project.as_ref().is_some_and(|project| access.allows_within(project, path));
        let class_places = loaded.markup.classes(files, &members, &swap.had, is_editable);
        if !access.is_for_writing()
            || !class_places.is_empty() && class_places.iter().all(|place| files[place.file].path.is_some())
        {
            let (place, selector) = (json!({ "swap": swap }), swap.selectors[0].clone());
            blocks.push((Block { origin: Origin::Swap(swap), selector, class_places, ..Block::default() }, place));
        }
    }
    bench.add_blocks(blocks).map(|()| classes)
}

/// Gives elements the classes that they have in the reference. A swap that does not help yet may after the others.
pub(super) fn swap_classes(bench: &mut Workbench) -> Result<()> {
    let is_swap = |block: &usize| matches!(bench.styles.blocks[*block].origin, Origin::Swap(_));
    let mut waiting = Vec::from_iter((0..bench.styles.blocks.len()).filter(is_swap));
    let mut untried = waiting.len();
    while untried > 0 {
        let block = waiting.remove(0);
        if keep_if_closer(bench, &[Setting::new(block, CLASS, "swapped")], 0.0)? {
            untried = waiting.len();
        } else {
            waiting.push(block);
            untried -= 1;
        }
    }
    Ok(())
}

/// Tries keywords on the elements at which something is missing, extra or drawn otherwise. Says whether it kept one.
pub(super) fn repaint(bench: &mut Workbench, tried: &mut HashSet<Setting>) -> Result<bool> {
    let mut proposals = Vec::new();
    for (index, view) in bench.views.iter().enumerate().filter(|(_, view)| !passes(&view.now)) {
        let tree = Tree::new(view.layout());
        let changed = view.now.with_evidence(|evidence| content::compare(&evidence, |_, _| false));
        let unshown =
            view.now.with_evidence(|evidence| Vec::from_iter(changed.iter().filter_map(|it| it.unshown_in(&evidence))));
        for element in unshown.into_iter().flat_map(|own| tree.lineage(own).take(MAX_HIDING_DEPTH)) {
            proposals.extend(settings(bench, index, element, keywords::revealing(&tree, element)));
        }
        let spots = view.now.view.spots.iter().map(|spot| spot.moved(0, view.now.scored.offset_at(spot.center().1)));
        for rect in spots.clone().take(MAX_KEYWORDS).filter(|_| bench.urgency > 1.0) {
            let known =
                view.now.sides[0].layout.iter().flat_map(|reference| fitting::known_sizes(reference, &tree, rect));
            let fitted = known.chain(fitting::near(&tree, rect));
            proposals.extend(fitted.filter_map(|(element, name, value)| setting(bench, index, element, name, &value)));
        }
        for rect in changed.iter().map(|it| it.rects[1]).chain(spots).take(4 * MAX_KEYWORDS) {
            let is_marked = |&own: &usize| {
                tree.element(own).style("display") == "list-item"
                    && rect.height < 24
                    && tree.rect(own).grown(32, 0).has(rect.center())
                    && tree.rect(own).x + 4 >= rect.x
            };
            let is_picture = |&own: &usize| tree.element(own).tag == "img" && tree.rect(own).has(rect.center());
            let elements = || 0..tree.layout.elements.len();
            let found = elements()
                .rfind(is_marked)
                .or_else(|| elements().rfind(is_picture))
                .or_else(|| tree.filling(rect, 0.5))
                .or_else(|| tree.around(rect));
            for element in found.into_iter().flat_map(|own| tree.lineage(own).take(2)) {
                proposals.extend(settings(bench, index, element, keywords::painting(&tree, element)));
            }
        }
    }
    let mut has_kept = false;
    for setting in
        proposals.into_iter().filter(|setting| tried.insert(setting.clone())).take(MAX_KEYWORDS).collect::<Vec<_>>()
    {
        has_kept |= keep_if_closer(bench, &[setting], MIN_GUESS_GAIN)?;
    }
    Ok(has_kept)
}

fn settings(bench: &Workbench, view: usize, element: usize, keywords: Vec<Declarations>) -> Vec<Setting> {
    keywords.iter().filter_map(|all| setting(bench, view, element, all[0].0, all[0].1)).collect()
}

/// A value in the last block that has its property, or else in the element's own.
fn setting(bench: &Workbench, view: usize, element: usize, name: &str, value: &str) -> Option<Setting> {
    let has_it = |&block: &usize| source::declarations::value_of(bench.styles.declared(block), name).is_some();
    let block = owners::open_blocks(bench, view, element).filter(has_it).last();
    Some(Setting::new(block.or(owners::own_blocks(bench, view, element).first().copied())?, name, value))
}
