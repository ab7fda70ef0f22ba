//! `fidelis versus`: sets two converters, or two versions of one, against each other file by file.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{VERSION, Verdict};
use fidelis_system::files;

use crate::result::groups::{self, Contest, Versus};
use crate::result::run::{Case, Run, RunKind};

/// The cases in a file that `fidelis check --json` printed.
pub(crate) fn read(path: &Path) -> Result<Vec<Case>> {
    let invalid =
        |cause: String| Error::input(path.display(), format!("{cause}; give what `fidelis check --json` printed"));
    let run: Run = serde_json::from_str(&files::read_text(path)?).map_err(|cause| invalid(cause.to_string()))?;
    fidelis_system::versions::refuse_newer(path.display(), Some(run.version.into()), VERSION)?;
    if run.cases.is_empty() { Err(invalid("it has no cases".into())) } else { Ok(run.cases) }
}

/// A run of the cases that have the same reference on both sides. It fails if the second is farther off on any of them.
pub(crate) fn versus(names: [String; 2], [first, second]: [Vec<Case>; 2]) -> Result<Run> {
    let mut rivals = BTreeMap::<String, VecDeque<Case>>::new();
    second.into_iter().for_each(|case| rivals.entry(case.comparison.reference.clone()).or_default().push_back(case));
    let rival = |case: Case| rivals.get_mut(&case.comparison.reference)?.pop_front().map(|rival| [case, rival]);
    let mut pairs: Vec<[Case; 2]> = first.into_iter().filter_map(rival).collect();
    if pairs.is_empty() {
        return Err(Error::Usage(format!(
            "{} and {} have no reference in common; give two runs over one corpus",
            names[0], names[1]
        )));
    }
    for [first, second] in &pairs {
        let other = |(key, value)| Some((key, value, second.measured_with.get(key).filter(|other| *other != value)?));
        if let Some((key, one, other)) = first.measured_with.iter().find_map(other) {
            return Err(Error::Usage(format!(
                "{} was measured with {key} = {one} in {} and {other} in {}, so the distances do not compare; check \
                 both with the same settings",
                first.comparison.reference, names[0], names[1]
            )));
        }
    }
    for pair in pairs.iter_mut().filter(|[first, second]| first.name == second.name) {
        pair.iter_mut().zip(&names).for_each(|(case, name)| case.name = format!("{name}: {}", case.name));
    }
    let contest = |pair: &[Case; 2]| Contest {
        reference: pair[0].comparison.reference.clone(),
        cases: pair.each_ref().map(|case| case.name.clone()),
        distances: pair.each_ref().map(Case::distance),
    };
    let mut files: Vec<Contest> = pairs.iter().map(contest).collect();
    files.sort_by(|a, b| b.gain().total_cmp(&a.gain()));
    let groups =
        groups::changes(&Vec::from_iter(pairs.iter().map(|pair| pair.each_ref().map(|case| case.entry().distances()))));
    let run = Run::new(RunKind::Check, pairs.into_iter().flatten().collect(), Vec::new());
    let verdict = if run.verdict == Verdict::Error {
        Verdict::Error
    } else {
        Verdict::of(files.iter().all(|file| file.gain() >= 0.0))
    };
    Ok(Run { verdict, versus: Some(Versus { names, files, groups }), ..run }.with_scoreboard())
}
