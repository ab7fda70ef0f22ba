//! `LOOP.md`: the task, written so that a small model can follow it unaided.

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, Value, context};

use super::cases::{self, Pair};
use super::{DISPUTE_FILE, MATERIALS, Suite, TASK_FILE};
use crate::error::{Error, Result};
use crate::files;
use crate::render::Source;

const TEMPLATE: &str = include_str!("task.md");

/// How many cases the task names. The check names the rest when they fail.
const MOST_CASES: usize = 12;

impl Suite {
    /// The text of `LOOP.md`, or what it would be.
    pub(crate) fn task(&self) -> Result<String> {
        let path = self.places.of(TASK_FILE);
        if path.exists() { files::read_text(&path) } else { text(self) }
    }
}

/// Writes `LOOP.md`, unless there is one: it may be the owner's own.
pub(super) fn write_if_absent(suite: &Suite) -> Result<()> {
    let path = suite.places.of(TASK_FILE);
    if path.exists() { Ok(()) } else { files::write(&path, text(suite)?) }
}

/// The task for the suite as it is now. It is made from the visible cases alone.
pub(super) fn text(suite: &Suite) -> Result<String> {
    let places = &suite.places;
    let stored = |source: &Source| source.path().map_or(source.to_string(), |path| places.stored(path));
    let case = |pair: &Pair| {
        let work =
            pair.candidate.as_ref().map_or("fix the converter".into(), |path| format!("write `{}`", stored(path)));
        let materials = suite.materials(pair).map(|path| format!("; work from `{}`", places.stored(&path)));
        format!("{}: {work}{}.", pair.name, materials.unwrap_or_default())
    };
    let values = context! {
        cases => Value::from_iter(suite.visible().take(MOST_CASES).map(case)),
        more => suite.visible().count().saturating_sub(MOST_CASES),
        converts => suite.visible().any(|pair| pair.candidate.is_none()),
        pages => suite.visible().any(|pair| pair.candidate.as_ref().is_some_and(cases::may_be_page)),
        laid_out => places.of(MATERIALS).is_dir(),
        dispute => DISPUTE_FILE,
    };
    fill(TEMPLATE, values)
}

/// A template of ours with its values put in as they are.
pub(super) fn fill(template: &str, values: Value) -> Result<String> {
    let fault = |fault| Error::input("a template of fidelis", fault);
    let mut engine = Environment::new();
    engine.set_syntax(SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build().map_err(fault)?);
    engine.render_str(template, values).map_err(fault)
}
