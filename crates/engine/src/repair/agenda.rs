//! The order in which edits are tried when the reference's values are not known: the likeliest first.
//!
//! An edit's priority is how common its kind is as a repair, over its block's rank among the suspects. Blocks are ranked
//! for each axis, so a page that is wrong only downwards spends nothing on widths.

use fidelis_core::css::properties::{Effect, effect};

use super::propose::{self, Knob};
use super::source::{Edit, Origin, Styles};
use super::targets::Axis;
use super::view::OpenView;

/// The most blocks that are suspected along each axis.
const MAX_BLOCKS: usize = 96;

/// The weight of another number for a declaration that is there, and for one that is 0, which is seldom a guess.
const WRITTEN: f32 = 5.0;
const WRITTEN_ZERO: f32 = 1.0;

/// The weights of the commonest keyword and added length, and after how many others each has halved.
const KEYWORD: (f32, f32) = (7.0, 4.0);
const ADDED: (f32, f32) = (2.5, 6.0);

/// The factor on the suspicion of a rule that does not exist yet.
const NEW_RULE: f32 = 0.3;

/// A block's suspicion is that of its elements over their number to this power.
const BREADTH: f32 = 0.6;

pub(super) enum Idea {
    Keyword(Edit),
    /// A secant search.
    Tune(Knob),
    /// A search over a wide range, for a knob that may change where lines break.
    Sweep(Knob),
}

/// Ideas with their priorities, the highest last.
pub(super) struct Agenda(Vec<(f32, Idea)>);

impl Agenda {
    pub(super) fn new(view: &OpenView, styles: &Styles, is_editable: &[bool]) -> Self {
        let (layout, mut ideas) = (&view.now.layout, Vec::new());
        for axis in [Axis::Across, Axis::Down, Axis::Both].into_iter().filter(|_| view.targets.has_errors()) {
            for (rank, (block, suspect)) in suspects(view, styles, is_editable, axis).enumerate() {
                let falling = |(first, halved): (f32, f32), at: usize| first / (1.0 + at as f32 / halved);
                let written = propose::written_knobs(styles, block).into_iter().filter(|knob| !knob.is_paint());
                let written =
                    written.map(|knob| (if knob.value == 0.0 { WRITTEN_ZERO } else { WRITTEN }, Idea::Tune(knob)));
                let keywords = propose::keywords(layout, block, &view.styled[block]).into_iter().enumerate();
                let added = propose::added_knobs(styles, layout, block, suspect).into_iter().enumerate();
                let all = written
                    .chain(keywords.map(|(at, edit)| (falling(KEYWORD, at), Idea::Keyword(edit))))
                    .chain(added.map(|(at, knob)| (falling(ADDED, at), Idea::Tune(knob))));
                let own = all.filter(|(_, idea)| idea.axis() == axis);
                ideas.extend(own.map(|(weight, idea)| (weight / (1 + rank) as f32, idea)));
            }
        }
        ideas.sort_by(|a, b| b.0.total_cmp(&a.0));
        ideas.reverse();
        Self(ideas)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn pop(&mut self) -> Option<(f32, Idea)> {
        self.0.pop()
    }

    pub(super) fn push(&mut self, priority: f32, idea: Idea) {
        self.0.insert(self.0.partition_point(|other| other.0 < priority), (priority, idea));
    }
}

impl Idea {
    pub(super) fn axis(&self) -> Axis {
        let name = match self {
            Self::Keyword(edit) => &edit.values[0].0,
            Self::Tune(knob) | Self::Sweep(knob) => &knob.names[0],
        };
        match effect(name) {
            Effect::Across => Axis::Across,
            Effect::Down => Axis::Down,
            _ => Axis::Both,
        }
    }
}

/// The editable blocks that style a suspect element, the likeliest first, each with its likeliest element.
fn suspects(
    view: &OpenView,
    styles: &Styles,
    is_editable: &[bool],
    axis: Axis,
) -> impl Iterator<Item = (usize, usize)> {
    let suspicion = view.targets.suspicion(&view.now.layout, axis);
    let rank = |(block, elements): (usize, &Vec<usize>)| {
        let suspect = elements.iter().copied().max_by(|&a, &b| suspicion[a].total_cmp(&suspicion[b]))?;
        let sum: f32 = elements.iter().map(|&element| suspicion[element]).sum();
        let preference = if styles.blocks[block].origin == Origin::NewRule { NEW_RULE } else { 1.0 };
        let weight = preference * sum / (elements.len() as f32).powf(BREADTH);
        (is_editable[block] && weight > 0.0).then_some((weight, block, suspect))
    };
    let mut ranked: Vec<_> = view.styled.iter().enumerate().filter_map(rank).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(MAX_BLOCKS).map(|(_, block, suspect)| (block, suspect))
}
