//! `fidelis merge`: joins the runs of `check --shard K/N` into the run that one `check` gives.

use std::collections::BTreeSet;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::VERSION;
use serde_json::Value;

use crate::result::run::{Run, RunKind, ShardInfo};

const ADVICE: &str = "give what `fidelis check --shard K/N --json` printed";

/// The shards' runs in `text`, which holds one JSON document or several in a row.
pub(crate) fn parse(name: &str, text: &str) -> Result<Vec<Run>> {
    let invalid = |cause: String| Error::input(name, cause);
    let run = |document: serde_json::Result<Value>| {
        let document = document.map_err(|cause| invalid(format!("{cause}; {ADVICE}")))?;
        fidelis_system::versions::refuse_newer(name, document["version"].as_u64(), VERSION)?;
        if let Some(error) = document["error"].as_str() {
            return Err(invalid(format!("this shard could not be measured: {error}")));
        }
        let run = serde_json::from_value::<Run>(document).ok().filter(|run| run.shard.is_some());
        run.ok_or_else(|| invalid(format!("this is not the run of a shard; {ADVICE}")))
    };
    let runs: Vec<Run> = serde_json::Deserializer::from_str(text).into_iter().map(run).collect::<Result<_>>()?;
    if runs.is_empty() {
        Err(invalid(format!("it is empty, so that shard did not finish; {ADVICE}")))
    } else {
        Ok(runs)
    }
}

/// One run from every shard of it, each given once.
pub(crate) fn merge(mut runs: Vec<Run>) -> Result<Run> {
    runs.sort_by_key(|run| run.shard.as_ref().map(|info| info.shard.index));
    let expected = expected_case_count(&runs.iter().filter_map(|run| run.shard.as_ref()).collect::<Vec<_>>())?;
    let (mut cases, mut gates, mut problems, mut skipped) = (Vec::new(), Vec::new(), Vec::new(), 0);
    let baseline = runs.iter().any(|run| run.baseline);
    for mut run in runs {
        cases.append(&mut run.cases);
        gates.append(&mut run.gates);
        run.problems.retain(|problem| !problems.contains(problem));
        problems.append(&mut run.problems);
        skipped += run.skipped;
    }
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    cases.dedup_by(|a, b| a.name == b.name);
    if cases.len() + skipped != expected {
        let cause = format!("the shards hold {} of {expected} cases; run them again, and {ADVICE}", cases.len());
        return Err(Error::Usage(cause));
    }
    let run = Run { baseline, problems, skipped, ..Run::new(RunKind::Check, cases, gates) };
    Ok(run.with_scoreboard())
}

/// The number of cases that the shards must hold, if they are all there and of one run.
fn expected_case_count(infos: &[&ShardInfo]) -> Result<usize> {
    let first = infos.first().ok_or_else(|| Error::Usage(format!("there are no shards; {ADVICE}")))?;
    let count = first.shard.count;
    let present: BTreeSet<usize> = infos.iter().map(|info| info.shard.index).collect();
    let cause = if let Some(odd) = infos.iter().find(|info| info.of != first.of || info.shard.count != count) {
        let advice = "run all shards on one checkout with the same arguments";
        format!("shards {} and {} are of different runs; {advice}", first.shard, odd.shard)
    } else if let Some(twice) = infos.windows(2).find(|two| two[0].shard == two[1].shard) {
        format!("shard {} is given twice; give each once", twice[0].shard)
    } else if let Some(index) = (1..=count).find(|index| !present.contains(index)) {
        format!("shard {index}/{count} is missing; run `fidelis check --shard {index}/{count} --json` and give it too")
    } else {
        return Ok(first.cases);
    };
    Err(Error::Usage(cause))
}
