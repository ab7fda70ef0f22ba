//! Ceilings: the recorded scores that a case may not exceed, kept in one file that a reviewer can read.

mod limits;
mod record;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;

pub(crate) use record::{Action, Entry, Recorded, record};

use super::environment::Environment;
use super::{BASELINES, Suite, stored};
use crate::error::Result;
use crate::result::run::{Case, Gate, GateKind};
use crate::result::{Comparison, Verdict};
use limits::{DRIFT, Limits, NO_DRIFT, Slack, unmeasured};

const FILE: &str = "ceilings.toml";
const COMMENT: &str = "Written by `fidelis baseline`: for each view, the highest score and the wrong spots that \
    `fidelis check --baseline` accepts.";

const ORPHAN: &str = "it has a ceiling, but did not run: the suite has no such case";

/// What `baselines/ceilings.toml` holds.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ceilings {
    #[serde(rename = "version")]
    _version: u32,
    /// A hash of the browser and fonts with which they were first recorded, or last forced.
    #[serde(default)]
    environment: String,
    #[serde(default, rename = "case")]
    cases: BTreeMap<String, Limits>,
}

fn path(suite: &Suite) -> PathBuf {
    suite.places.of(BASELINES).join(FILE)
}

impl Ceilings {
    pub(super) fn read(suite: &Suite) -> Result<Self> {
        let repair = "restore it, or record all ceilings anew with `fidelis baseline --force`";
        Ok(stored::read(&path(suite), repair)?.unwrap_or_default())
    }

    /// Gives a case its ceiling. When that `is_binding`, it takes the place of the threshold.
    pub(super) fn judge(&self, case: &mut Case, is_binding: bool, environment: &Environment) {
        let limits = self.cases.get(&case.name);
        case.ceiling = limits.and_then(Limits::highest);
        if !is_binding {
            return;
        }
        let fault = unmeasured(case).or_else(|| match limits {
            Some(limits) => limits.fault(case, self.slack(environment), false),
            None => Some("it has no ceiling; record one with `fidelis baseline`".into()),
        });
        let message = fault.as_deref().unwrap_or("no view is worse than its ceiling");
        for gate in &mut case.gates {
            match gate.kind {
                GateKind::Pixels if gate.verdict == Verdict::Error => {}
                GateKind::Pixels => *gate = Gate::new(GateKind::Ceiling, Verdict::of(fault.is_none()), message),
                GateKind::Css if limits.is_some_and(|limits| (1..=limits.css).contains(&gate.violations.len())) => {
                    (gate.verdict, gate.message) = (Verdict::Pass, "no more breaches than were recorded".into());
                }
                _ => {}
            }
        }
        case.settle();
    }

    /// A failed case for each ceiling whose case is gone.
    pub(super) fn orphans(&self, suite: &Suite) -> Vec<Case> {
        let names: BTreeSet<&String> = suite.visible().map(|pair| &pair.name).collect();
        let orphan = |(name, limits): (&String, &Limits)| Case {
            gates: vec![Gate::new(GateKind::Ceiling, Verdict::Fail, ORPHAN)],
            ceiling: limits.highest(),
            ..Case::new(name, Comparison { verdict: Verdict::Fail, error: None, ..Comparison::unmeasured("") })
        };
        self.cases.iter().filter(|(name, _)| !names.contains(name)).map(orphan).collect()
    }

    fn slack(&self, environment: &Environment) -> Slack {
        if self.environment == environment.digest() { NO_DRIFT } else { DRIFT }
    }

    /// The file: a line a view, by case and then by number.
    fn text(&self) -> String {
        let (version, environment) = (stored::VERSION, stored::quoted(&self.environment));
        let table =
            |(name, limits): (&String, &Limits)| format!("\n[case.{}]\n{}", stored::quoted(name), limits.text());
        let tables: String = self.cases.iter().map(table).collect();
        format!("# {COMMENT}\nversion = {version}\nenvironment = {environment}\n{tables}")
    }
}
