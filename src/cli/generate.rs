//! `fidelis completions`, `man` and `schema`: files that describe the program to other programs.

use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Comparison, Verdict};
use fidelis_core::text::plain;
use fidelis_system::files;

use super::common;
use crate::result::round::Ledger;
use crate::result::run::Run;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  fidelis completions bash > ~/.local/share/bash-completion/completions/fidelis")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Examples:\n  fidelis man | man -l -\n  fidelis man --out ~/.local/share/man/man1")]
    Man {
        /// Write it into this folder instead, with a page for each command
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Print the JSON Schema of a result, or of fidelis.toml
    #[command(after_help = "Example:\n  fidelis schema settings > fidelis.schema.json")]
    Schema {
        /// Which one
        format: Format,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Format {
    /// The result of `compare --json`
    Compare,
    /// The result of `check`, `selftest`, `holdout` and `merge`
    Check,
    /// The ledger of `loop`
    Loop,
    /// fidelis.toml
    Settings,
    /// The options of `compare()` in the npm and Python packages
    Options,
}

pub(super) fn run(command: Command, mut program: clap::Command) -> Result<Verdict> {
    match command {
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut program, "fidelis", &mut script);
            common::print_bytes(&script)?;
        }
        Command::Man { out: None } => common::print_bytes(&man_page(&program)?)?,
        Command::Man { out: Some(folder) } => {
            let mut program = program.disable_help_subcommand(true);
            program.build();
            write_man_pages(&program, &folder)?;
        }
        Command::Schema { format } => common::print_json(&match format {
            Format::Compare => schemars::schema_for!(Comparison),
            Format::Check => schemars::schema_for!(Run),
            Format::Loop => schemars::schema_for!(Ledger),
            Format::Settings => settings_schema(),
            Format::Options => crate::worker::options_schema(),
        })?,
    }
    Ok(Verdict::Pass)
}

/// A suite leaves its `[loop]` table for the loop to read, so that part of the schema is the loop's.
fn settings_schema() -> schemars::Schema {
    let mut generator = schemars::SchemaGenerator::default();
    let table = generator.subschema_for::<crate::agent::rounds::Settings>();
    let mut schema = generator.into_root_schema_for::<crate::suite::Settings>();
    if let Some(properties) = schema.get_mut("properties") {
        properties["loop"] = table.into();
    }
    schema
}

fn man_page(command: &clap::Command) -> Result<Vec<u8>> {
    let mut page = Vec::new();
    clap_mangen::Man::new(command.clone()).render(&mut page).map_err(Error::write("the man page".as_ref()))?;
    Ok(page)
}

fn write_man_pages(command: &clap::Command, folder: &Path) -> Result<()> {
    let path = folder.join(clap_mangen::Man::new(command.clone()).get_filename());
    files::write(&path, man_page(command)?)?;
    common::print_lines(&[plain(path.display())])?;
    command
        .get_subcommands()
        .filter(|command| !command.is_hide_set())
        .try_for_each(|command| write_man_pages(command, folder))
}
