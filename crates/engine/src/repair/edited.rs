//! The page in its tabs with the edits that have been kept so far, and how its views stood after each.

use std::collections::HashSet;
use std::sync::Arc;

use fidelis_core::css::properties::{Effect, effect};
use fidelis_core::error::Result;
use fidelis_source::LivePage;
use serde_json::{Value, json};

use super::advice::{self, Advice};
use super::assessment::{Assessment, mean_distance};
use super::source::{self, Edit, File, FileChange, Origin, Styles};
use super::tab::{Editable, Tab};
use super::view::{OpenView, TrialView};

/// The part by which an edit must lower the distance. Less is not worth a change to the CSS.
const MIN_GAIN: f64 = 0.005;

/// Opens a new tab on the view with this index.
pub type OpenTab<'a> = &'a (dyn Fn(usize) -> Result<Box<dyn LivePage>> + Sync);

/// Edits that were kept together, and how each view stood after them.
#[derive(Clone)]
struct Step {
    edits: Vec<Edit>,
    after: Vec<Arc<Assessment>>,
}

pub(super) struct EditedPage<'a> {
    pub views: Vec<OpenView<'a>>,
    pub styles: Styles,
    /// An edit that mends the spacing but does not lower the distance, since another mistake made up for it. It stays
    /// only if the next edit brings both below where they started.
    pub provisional: Option<Edit>,
    start: Vec<Arc<Assessment>>,
    steps: Vec<Step>,
}

impl<'a> EditedPage<'a> {
    /// With `open_reference`, the styles also get a block for each swap of classes that the reference suggests.
    pub(super) fn open(
        views: Vec<TrialView<'a>>,
        editable: Editable,
        open: OpenTab,
        open_reference: Option<OpenTab>,
    ) -> Result<Self> {
        let mut tabs = in_parallel(views.iter().map(|view| view.index), |index| Tab::new(open(index)?))?;
        let (mut styles, mut places) =
            tabs.first_mut().map(|tab| tab.read_styles(editable)).transpose()?.unwrap_or_default();
        let lent = open_reference.map(|open| add_swaps(&views, &mut styles, &mut places, open)).transpose()?.flatten();
        let views = in_parallel(views.into_iter().zip(tabs), |(view, mut tab)| {
            lent.iter().try_for_each(|lent| tab.borrow_rules(lent))?;
            tab.bind(&places)?;
            OpenView::new(view, tab)
        })?;
        let start = views.iter().map(|view| view.now.clone()).collect();
        Ok(Self { views, styles, provisional: None, start, steps: Vec::new() })
    }

    /// Keeps an edit if captures of all views show that the page is closer, or else provisionally if it may be. `own` is
    /// the capture of the view `at`. Says whether it kept the edit.
    pub(super) fn keep(
        &mut self,
        edit: &Edit,
        (at, own): (usize, Arc<Assessment>),
        may_be_provisional: bool,
    ) -> Result<bool> {
        let (styles, views) = (&self.styles, self.views.iter_mut().enumerate());
        let after = in_parallel(
            views,
            |(index, view)| if index == at { Ok(own.clone()) } else { view.assess_with(styles, edit) },
        )?;
        let is_closer = is_closer(&after, self.standing(self.steps.len()));
        if !is_closer && !may_be_provisional {
            return Ok(false);
        }
        self.styles.edits.push(edit.clone());
        self.show(&[edit.block], &after)?;
        if is_closer {
            self.steps.push(Step { edits: self.provisional.take().into_iter().chain([edit.clone()]).collect(), after });
        } else {
            self.provisional = Some(edit.clone());
        }
        Ok(true)
    }

    /// Takes the provisional edit back, if there is one, and gives it.
    pub(super) fn drop_provisional(&mut self) -> Result<Option<Edit>> {
        let edit = self.provisional.take();
        if edit.is_some() {
            self.go_back_to(self.steps.len())?;
        }
        Ok(edit)
    }

    /// What the steps change in the page's files.
    pub(super) fn changes(&mut self) -> Vec<FileChange> {
        self.styles.edits = self.steps.iter().flat_map(|step| step.edits.clone()).collect();
        self.styles.changes()
    }

    /// How the views stood after so many steps.
    fn standing(&self, steps: usize) -> &[Arc<Assessment>] {
        steps.checked_sub(1).map_or(&self.start, |last| &self.steps[last].after)
    }

    /// Brings the tabs up to date with some blocks, with which the views stand as `after` says.
    fn show(&mut self, blocks: &[usize], after: &[Arc<Assessment>]) -> Result<()> {
        let styles = &self.styles;
        let show = |(view, after): (&mut OpenView, &Arc<Assessment>)| {
            blocks.iter().try_for_each(|&block| view.tab.apply(block, &styles.css(block, None)))?;
            view.adopt(after.clone())
        };
        in_parallel(self.views.iter_mut().zip(after), show).map(drop)
    }

    /// Takes back all but the first so many steps.
    fn go_back_to(&mut self, steps: usize) -> Result<()> {
        let kept: usize = self.steps[..steps].iter().map(|step| step.edits.len()).sum();
        let blocks: Vec<usize> = self.styles.edits.drain(kept..).map(|edit| edit.block).collect();
        self.steps.truncate(steps);
        let standing = self.standing(steps).to_vec();
        self.show(&blocks, &standing)
    }

    /// Puts the steps in the order of their gains. What a step gains depends on those before it, so one that was last
    /// may turn out to gain little in front. The steps are then sorted once more.
    pub(super) fn reorder(&mut self, is_for_writing: bool) -> Result<()> {
        self.replay_by_gain(is_for_writing)?;
        let starts_small = (1..self.steps.len()).any(|step| self.gain(step) > 2.0 * self.gain(0));
        if starts_small && !is_for_writing { self.replay_by_gain(false) } else { Ok(()) }
    }

    fn gain(&self, step: usize) -> f64 {
        mean_distance(self.standing(step)) - mean_distance(self.standing(step + 1))
    }

    /// Makes the steps again, the largest gain first. An early step that later ones have made needless gains nothing
    /// then, and is dropped. The first order stays if the new one ends farther off.
    fn replay_by_gain(&mut self, is_for_writing: bool) -> Result<()> {
        let mut order: Vec<usize> = (0..self.steps.len()).collect();
        order.sort_by(|&a, &b| self.gain(b).total_cmp(&self.gain(a)));
        let properties = |step: &Step| {
            step.edits
                .iter()
                .flat_map(|edit| edit.values.iter().map(|value| (edit.block, value.0.clone())))
                .collect::<Vec<_>>()
        };
        let all: Vec<_> = self.steps.iter().flat_map(properties).collect();
        let is_repeated = all.iter().collect::<HashSet<_>>().len() < all.len();
        if (order.is_sorted() || is_for_writing) && !is_repeated {
            return Ok(());
        }
        let (first, last_values) = (self.steps.clone(), self.styles.edits.clone());
        self.go_back_to(0)?;
        for step in order {
            // A declaration that was changed twice gets its last value at once.
            let finished = |edit: &Edit| {
                let last = |name: &String| {
                    last_values
                        .iter()
                        .filter(|other| other.block == edit.block)
                        .flat_map(|other| &other.values)
                        .rfind(|value| value.0 == *name)
                        .cloned()
                };
                Edit { block: edit.block, values: edit.values.iter().filter_map(|value| last(&value.0)).collect() }
            };
            let edits: Vec<Edit> = first[step].edits.iter().map(finished).collect();
            self.replay(edits)?;
        }
        if first.last().is_some_and(|last| is_closer(&last.after, self.standing(self.steps.len()))) {
            self.steps = first;
        }
        Ok(())
    }

    fn replay(&mut self, edits: Vec<Edit>) -> Result<()> {
        self.styles.edits.extend(edits.iter().cloned());
        let styles = &self.styles;
        let after = in_parallel(self.views.iter_mut(), |view| {
            edits.iter().try_for_each(|edit| view.tab.apply(edit.block, &styles.css(edit.block, None)))?;
            view.assess()
        })?;
        if is_closer(&after, self.standing(self.steps.len())) {
            self.steps.push(Step { edits, after });
            return Ok(());
        }
        self.go_back_to(self.steps.len())
    }

    /// What each step did, in the terms of the page as it was.
    pub(super) fn advice(&mut self) -> Result<Vec<Advice>> {
        self.rewind()?;
        let (mut all, mut before) = (Vec::new(), &self.start);
        // Steps that each move a rule's elements a part of the way, such as across and then down, are one cause.
        let moved_block = |step: &Step| {
            let is_move = |edit: &&Edit| !matches!(effect(&edit.values[0].0), Effect::Paint | Effect::Type);
            step.edits.first().filter(is_move).map(|edit| edit.block)
        };
        for steps in self.steps.chunk_by(|a, b| moved_block(a).is_some() && moved_block(a) == moved_block(b)) {
            let edits: Vec<Edit> = steps.iter().flat_map(|step| step.edits.clone()).collect();
            let after = &steps[steps.len() - 1].after;
            all.push(advice::describe(&mut self.views, &mut self.styles, &edits, [before, after])?);
            before = after;
        }
        Ok(all)
    }

    /// Makes the styles and each view's elements those of the start. The tabs keep their CSS: no trial follows.
    fn rewind(&mut self) -> Result<()> {
        let edits = std::mem::take(&mut self.styles.edits);
        let swapped = edits.iter().filter(|edit| matches!(self.styles.blocks[edit.block].origin, Origin::Classes(_)));
        for (view, start) in self.views.iter_mut().zip(&self.start).filter(|_| !self.steps.is_empty()) {
            // The elements are found by selectors, which name their classes.
            swapped.clone().try_for_each(|edit| view.tab.apply(edit.block, ""))?;
            (view.styled, view.now) = (view.tab.index(&start.layout)?, start.clone());
        }
        Ok(())
    }
}

/// Adds the swaps of the widest view that fails. Gives the reference's rules for their classes, if the page is built
/// with utility classes.
fn add_swaps(
    views: &[TrialView],
    styles: &mut Styles,
    places: &mut Vec<Value>,
    open_reference: OpenTab,
) -> Result<Option<Value>> {
    let layouts = |view: &TrialView| {
        let (start, reference) = (view.start.as_ref().filter(|start| !start.passes)?, view.reference_layout.as_ref()?);
        Some((view.index, source::class_swaps(reference, &start.layout)))
    };
    let Some((index, swaps)) = views.iter().rev().find_map(layouts).filter(|_| !styles.files.is_empty()) else {
        return Ok(None);
    };
    for (number, swap) in swaps.iter().enumerate() {
        styles.add_block(Origin::Classes(number), 0, String::new(), None, 0..0);
        places.push(json!({ "swap": swap }));
    }
    styles.swaps = swaps;
    let classes: Vec<&String> = styles.swaps.iter().flat_map(|swap| swap.wanted.iter().chain(&swap.kept)).collect();
    let lends = !classes.is_empty() && styles.files.iter().any(File::has_utilities);
    lends.then(|| Tab::new(open_reference(index)?)?.lend_rules(&classes)).transpose()
}

/// Whether the views are closer to the reference on average, by enough, and none that passed now fails.
fn is_closer(after: &[Arc<Assessment>], before: &[Arc<Assessment>]) -> bool {
    let passing = |views: &[Arc<Assessment>]| views.iter().filter(|view| view.passes).count();
    let least = if passing(after) > passing(before) { 0.0 } else { MIN_GAIN };
    mean_distance(after) < (1.0 - least) * mean_distance(before)
        && after.iter().zip(before).all(|(after, before)| after.passes || !before.passes)
}

/// `work` on each input, each on a thread of its own, since it mostly waits for the browser.
fn in_parallel<T: Send, R: Send>(
    inputs: impl Iterator<Item = T>,
    work: impl Fn(T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = inputs.map(|input| scope.spawn(|| work(input))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
