//! The page in a tab for each kept view, with the edits that have been made and the trials that are left.

use std::sync::Arc;

use fidelis_core::error::{Error, Result};
use fidelis_core::layout::Layout;
use fidelis_core::result::Verdict;
use fidelis_source::OpenedSource;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::source::{Block, Change, Edits, Origin, Setting, Styles};
use super::tab::{Tab, in_parallel};
use crate::compare::{Kept, Measured};

/// What capturing the views counts for. Laying them out counts as one trial.
pub(super) const CAPTURE: u32 = 10;
/// The most trials in one call to a tab, which has the time of a view.
const BATCH: usize = 40;

/// How many captures are kept besides the first. Each holds a picture of every view.
const KEPT_CAPTURES: usize = 3;

/// How each view stands.
pub(super) type Standing = Vec<Arc<Measured>>;
/// What one trial changes in each view: the index and the new value of each thing that is watched.
pub(super) type Effects<T> = Vec<Vec<(usize, T)>>;

pub(super) struct OpenView<'a> {
    pub kept: &'a Kept<'a>,
    pub tab: Tab,
    /// As of the last capture.
    pub now: Arc<Measured>,
    /// For each block, the elements of that capture's layout that it styles.
    pub styled: Vec<Vec<usize>>,
    /// For each element, those blocks.
    pub blocks: Vec<Vec<usize>>,
}

/// Widths to which an edit can be limited.
#[derive(Clone)]
pub(super) struct Scope {
    pub query: String,
    /// Set on a page that is built with utility classes.
    pub variant: Option<super::source::Variant>,
    /// Whether it holds in each view.
    pub holds: Vec<bool>,
    /// What an edit costs more for being limited to it.
    pub price: f32,
}

pub(super) struct Workbench<'a> {
    pub views: Vec<OpenView<'a>>,
    pub styles: Styles,
    pub scopes: Vec<Scope>,
    /// The number in the page of the sheet that takes new rules.
    pub last_sheet: usize,
    /// A count and not a time, so that the same input gives the same answer.
    pub trials_left: u32,
    /// What a wrong link counts beside the price of an edit.
    pub urgency: f32,
    /// Each declaration that has been edited, in the order of its first edit.
    history: Vec<(usize, String)>,
    /// How the views stand without edits, and in the last captures. A search often comes back to a state.
    captures: Vec<(Edits, Standing)>,
}

pub(super) fn open_tab(source: &dyn OpenedSource, kept: &Kept, side: usize) -> Result<Tab> {
    let page = kept.request(side).and_then(|request| source.live(&request));
    Tab::new(page.unwrap_or_else(|| Err(Error::render("the source", "it is no web page")))?)
}

pub(super) fn mean_distance(standing: &Standing) -> f64 {
    standing.iter().filter_map(|view| view.view.distance).sum::<f64>() / standing.len() as f64
}

pub(super) fn passes(view: &Measured) -> bool {
    view.view.verdict == Verdict::Pass
}

impl OpenView<'_> {
    pub(super) fn layout(&self) -> &Layout {
        static EMPTY: std::sync::LazyLock<Layout> = std::sync::LazyLock::new(Layout::default);
        self.now.sides[1].layout.as_ref().unwrap_or(&EMPTY)
    }

    fn index(&mut self) -> Result<()> {
        let selectors = json!([Vec::from_iter(self.layout().elements.iter().map(|element| &element.selector))]);
        self.styled = self.tab.call("index", selectors)?;
        self.blocks = vec![Vec::new(); self.layout().elements.len()];
        for (block, elements) in self.styled.iter().enumerate() {
            elements.iter().for_each(|&element| self.blocks[element].push(block));
        }
        Ok(())
    }
}

impl<'a> Workbench<'a> {
    pub(super) fn open(kept: &'a [Kept<'a>], candidate: &dyn OpenedSource, trials: u32) -> Result<Self> {
        let open = |kept: &'a Kept<'a>| {
            let mut tab = open_tab(candidate, kept, 1)?;
            let now = kept.paired(|| tab.page.layout())?.into();
            Ok(OpenView { kept, tab, now, styled: Vec::new(), blocks: Vec::new() })
        };
        let views: Vec<OpenView> = in_parallel(kept, open)?;
        Ok(Self {
            captures: vec![(Edits::new(), views.iter().map(|view| view.now.clone()).collect())],
            views,
            styles: Styles::default(),
            scopes: Vec::new(),
            last_sheet: 0,
            trials_left: trials,
            urgency: 1.0,
            history: Vec::new(),
        })
    }

    /// Makes one call in every tab.
    pub(super) fn call_all<T: DeserializeOwned + Send>(
        &mut self,
        name: &str,
        args: impl Fn(usize) -> Value + Sync,
    ) -> Result<Vec<T>> {
        in_parallel(self.views.iter_mut().enumerate(), |(index, view)| view.tab.call(name, args(index)))
    }

    /// Adds blocks, each with its place in the page.
    pub(super) fn add_blocks(&mut self, blocks: Vec<(Block, Value)>) -> Result<()> {
        let mut places = Vec::new();
        let marks = self.views.first().and_then(|view| view.kept.options().mode_marks.as_ref());
        for (mut block, mut place) in blocks {
            let has =
                |mark: &String| block.selector.contains(mark) || block.media.iter().any(|media| media.contains(mark));
            block.is_open &= marks.is_none_or(|marks| block.origin == Origin::Rule && marks.iter().any(has));
            self.styles.blocks.push(block);
            let index = self.styles.blocks.len() - 1;
            place["css"] = self.styles.css(index, self.styles.declared(index)).into();
            places.push(place);
        }
        in_parallel(&mut self.views, |view| view.tab.call::<()>("bind", json!([places])).and_then(|()| view.index()))
            .map(drop)
    }

    fn texts(&self, edits: &Edits) -> Vec<(usize, String)> {
        edits.iter().map(|(&block, declared)| (block, self.styles.css(block, declared))).collect()
    }

    /// What each trial changes of what is watched as `kind`. Those for which the budget does not last are left out.
    pub(super) fn attempt<T: DeserializeOwned + Send>(
        &mut self,
        kind: &str,
        trials: &[Edits],
    ) -> Result<Vec<Effects<T>>> {
        let texts = Vec::from_iter(trials.iter().take(self.trials_left as usize).map(|edits| self.texts(edits)));
        self.trials_left -= texts.len() as u32;
        let mut all = Vec::from_iter(texts.iter().map(|_| Vec::new()));
        for (batch, effects) in texts.chunks(BATCH).zip(all.chunks_mut(BATCH)) {
            for in_view in self.call_all::<Effects<T>>("attempt", |_| json!([kind, batch]))? {
                effects.iter_mut().zip(in_view).for_each(|(effects, own)| effects.push(own));
            }
        }
        Ok(all)
    }

    /// The same for settings.
    pub(super) fn attempt_settings<'s, T: DeserializeOwned + Send>(
        &mut self,
        kind: &str,
        trials: impl IntoIterator<Item = &'s Vec<Setting>>,
    ) -> Result<Vec<Effects<T>>> {
        let trials = Vec::from_iter(
            trials.into_iter().take(self.trials_left as usize).map(|settings| self.styles.with(settings)),
        );
        self.attempt(kind, &trials)
    }

    pub(super) fn apply(&mut self, edits: Edits) -> Result<()> {
        let texts = self.texts(&edits);
        for Change { block, name, .. } in self.styles.changes(&edits) {
            if !self.history.contains(&(block, name.clone())) {
                self.history.push((block, name));
            }
        }
        self.styles.edits.extend(edits);
        self.styles.edits.retain(|&block, declared| *declared != self.styles.blocks[block].written);
        self.call_all::<()>("apply", |_| json!([texts])).map(drop)
    }

    pub(super) fn apply_settings(&mut self, settings: &[Setting]) -> Result<()> {
        self.apply(self.styles.with(settings))
    }

    /// Makes these edits the only ones.
    pub(super) fn restore(&mut self, edits: &Edits) -> Result<()> {
        let mut all: Edits =
            self.styles.edits.keys().map(|&block| (block, self.styles.blocks[block].written.clone())).collect();
        all.extend(edits.clone());
        self.apply(all)
    }

    /// The declarations that differ from what is written, in the order in which they were first edited.
    pub(super) fn changes(&self) -> Vec<Change> {
        let mut changes = self.styles.changes(&self.styles.edits);
        changes.sort_by_key(|change| {
            self.history.iter().position(|(block, name)| *block == change.block && *name == change.name)
        });
        changes
    }

    /// The declarations that some blocks have without some of their changes.
    pub(super) fn without(&self, dropped: &[&Change]) -> Edits {
        let mut edits: Edits =
            dropped.iter().map(|change| (change.block, self.styles.blocks[change.block].written.clone())).collect();
        let kept = Vec::from_iter(
            self.changes().into_iter().filter(|other| edits.contains_key(&other.block) && !dropped.contains(&other)),
        );
        edits.extend(self.styles.edits_of(&kept));
        edits
    }

    pub(super) fn standing(&self) -> Standing {
        self.views.iter().map(|view| view.now.clone()).collect()
    }

    /// Draws and measures every view as it is now. The views stay as of their last adopted capture.
    pub(super) fn capture(&mut self) -> Result<Standing> {
        self.trials_left = self.trials_left.saturating_sub(CAPTURE);
        if let Some((_, known)) = self.captures.iter().find(|(edits, _)| *edits == self.styles.edits) {
            return Ok(known.clone());
        }
        let standing: Standing = in_parallel(&mut self.views, |view| {
            Ok(view.kept.measure(view.tab.page.capture()?, view.tab.page.layout()?).into())
        })?;
        if self.captures.len() > KEPT_CAPTURES {
            self.captures.remove(1);
        }
        self.captures.push((self.styles.edits.clone(), standing.clone()));
        Ok(standing)
    }

    pub(super) fn adopt(&mut self, standing: &Standing) -> Result<()> {
        let adopt = |(view, now): (&mut OpenView, &Arc<Measured>)| {
            view.now = now.clone();
            view.index()
        };
        in_parallel(self.views.iter_mut().zip(standing), adopt).map(drop)
    }
}
