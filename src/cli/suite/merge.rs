//! `fidelis merge`.

use std::io::Read;
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_core::result::Verdict;
use fidelis_system::files;

use super::output::Output;
use crate::cli::common::GlobalArgs;
use crate::result::run::Run;
use crate::suite::commands::merge;
use crate::suite::{OUT, Suite, history};

const EXAMPLES: &str = "\
Examples:
  fidelis merge shards/*.json --junit fidelis.xml
  parallel fidelis check --shard {}/4 --json ::: 1 2 3 4 | fidelis merge -";

/// Join the results of `check --shard K/N --json` into that of one check
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// What the shards printed, in any order; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, global: &GlobalArgs) -> Result<Verdict> {
    let shards: Vec<Vec<Run>> = args.files.iter().map(|path| read(path)).collect::<Result<_>>()?;
    let run = merge::merge(shards.into_iter().flatten().collect())?;
    // The job that merges may have nothing but the shards' files.
    if let Ok(suite) = Suite::open(global.suite_folder()) {
        history::record(&suite.paths, &run, "merged")?;
    }
    args.output.deliver(&run, &global.suite.clone().unwrap_or_default().join(OUT), global)
}

fn read(path: &Path) -> Result<Vec<Run>> {
    if path != Path::new("-") {
        return merge::parse(&path.display().to_string(), &files::read_text(path)?);
    }
    let (name, mut bytes) = ("standard input", Vec::new());
    std::io::stdin().take(files::MAX_BYTES).read_to_end(&mut bytes).map_err(Error::read(Path::new(name)))?;
    merge::parse(name, &files::text(&bytes))
}
