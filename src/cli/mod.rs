//! Arguments and exit codes, a file a command.

mod agent;
mod common;
mod compare;
mod doctor;
mod fix;
mod flags;
mod generate;
mod inspect;
mod render;
mod suite;
mod worker;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use common::GlobalArgs;
use fidelis_core::result::{Comparison, Verdict};
use fidelis_core::text::plain_lines;

const EXAMPLES: &str = "\
Examples:
  fidelis compare original.html rebuild.html    One verdict, and what to fix
  fidelis fix original.html rebuild.html        The CSS edits that help, as a patch
  fidelis init original.html rebuild.html       Make this folder a suite
  fidelis record http://localhost:5173/         Or make one that guards a page's present look
  fidelis check                                 Check the suite
  fidelis loop --workspace site --agent codex   Let a model work until the check passes

Exit codes: 0 pass, 1 measured and fails, 2 could not measure or wrong call.";

/// Renders an original and its conversion, scores what a person would see, and says what to fix.
#[derive(Parser)]
#[command(name = "fidelis", version, after_help = EXAMPLES, max_term_width = 110)]
struct Arguments {
    #[command(flatten)]
    global: GlobalArgs,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Compare(compare::Args),
    Fix(fix::Args),
    Inspect(inspect::Args),
    Render(render::Args),
    Doctor(doctor::Args),
    #[command(flatten)]
    Suite(suite::Command),
    #[command(flatten)]
    Agent(agent::Command),
    #[command(flatten)]
    Generate(generate::Command),
    Worker(worker::Args),
}

/// Runs the program. This is for the binary alone, and no part of the library's interface.
pub fn main() -> ExitCode {
    fidelis_system::files::show_warnings_with(|warning| common::say(&format!("Warning: {}", plain_lines(warning))));
    let verdict = match Arguments::try_parse() {
        Ok(arguments) => run(arguments),
        Err(usage) => print_usage(&usage),
    };
    ExitCode::from(match verdict {
        Verdict::Pass => 0,
        Verdict::Fail => 1,
        Verdict::Error => 2,
    })
}

fn run(Arguments { global, command }: Arguments) -> Verdict {
    let dispatch = std::panic::AssertUnwindSafe(|| match command {
        Command::Compare(args) => compare::run(args, &global),
        Command::Fix(args) => fix::run(args, &global),
        Command::Inspect(args) => inspect::run(args, &global),
        Command::Render(args) => render::run(args, &global),
        Command::Doctor(args) => doctor::run(args, &global),
        Command::Suite(command) => suite::run(command, &global),
        Command::Agent(command) => agent::run(command, &global),
        Command::Generate(command) => generate::run(command, Arguments::command()),
        Command::Worker(args) => worker::run(&args),
    });
    let error = match std::panic::catch_unwind(dispatch) {
        Ok(Ok(verdict)) => return verdict,
        Ok(Err(error)) => error.to_string(),
        Err(_) => "fidelis itself failed, so nothing was measured; please report the message above".to_owned(),
    };
    global.fail(Comparison::unmeasured(error))
}

/// Prints help, the version, or what is wrong with the call.
fn print_usage(usage: &clap::Error) -> Verdict {
    if let Err(error) = common::stdout_result(usage.print()) {
        common::say(&format!("error: {error}"));
        return Verdict::Error;
    }
    if !usage.use_stderr() {
        return Verdict::Pass;
    }
    if std::env::args_os().any(|argument| argument == "--json") {
        let text = usage.to_string();
        let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        common::print_error_document(Comparison::unmeasured(cause));
    }
    Verdict::Error
}
