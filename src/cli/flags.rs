//! Makes a flag of each option.

use clap::{Arg, ArgAction, ArgMatches, Command};
use fidelis_engine::options::{Description, GivenOptions, OPTIONS, Scope};
use fidelis_system::files;
use serde_json::{Value, json};

pub(super) const DEFAULT_OUT: &str = "fidelis-out";

/// The one option whose flag takes a file in place of its text, and may be repeated.
const CSS: &str = "add_css";

/// The flags of the options up to a [`Scope`].
pub(super) struct Flags<const SCOPE: u8>(pub GivenOptions);

pub(super) type DrawFlags = Flags<{ Scope::Draw as u8 }>;
pub(super) type JudgeFlags = Flags<{ Scope::Judge as u8 }>;
pub(super) type CompareFlags = Flags<{ Scope::Run as u8 }>;

impl<const SCOPE: u8> Flags<SCOPE> {
    fn options() -> impl Iterator<Item = (&'static Description, String)> {
        OPTIONS.iter().filter(|option| option.scope as u8 <= SCOPE).filter_map(|option| Some((option, option.flag()?)))
    }
}

impl CompareFlags {
    /// The options, with the command's own defaults.
    pub(super) fn resolve(&self) -> fidelis_core::error::Result<fidelis_engine::options::Options> {
        let mut options = self.0.resolve()?;
        options.out.get_or_insert(DEFAULT_OUT.into());
        Ok(options)
    }
}

impl<const SCOPE: u8> clap::Args for Flags<SCOPE> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::options().map(|(option, flag)| argument(option, flag)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const SCOPE: u8> clap::FromArgMatches for Flags<SCOPE> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |(option, _): (&Description, String)| {
            let mut values: Vec<Value> = matches.get_many(&option.key)?.cloned().collect();
            let value = match option.key.as_str() {
                CSS => Vec::from_iter(values.iter().filter_map(Value::as_str)).join("\n").into(),
                _ if option.is_repeated() => values.into(),
                _ => values.pop()?,
            };
            Some((option.key.clone(), value))
        };
        Ok(Self(GivenOptions(Self::options().filter_map(given).collect())))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

fn argument(option: &'static Description, flag: String) -> Arg {
    let is_repeated = option.is_repeated() || option.key == CSS;
    let mut help = option.text("description").unwrap_or_default().replace('\n', " ").replace('`', "");
    help.truncate(help.trim_end_matches('.').len());
    let choices = option.schema["oneOf"].as_array().into_iter().flatten().filter_map(|choice| choice["const"].as_str());
    let notes = [
        Some(Vec::from_iter(choices).join(", "))
            .filter(|choices| !choices.is_empty())
            .map(|all| format!(" [one of: {all}]")),
        is_repeated.then(|| " (repeatable)".into()),
        option.default().map(|value| {
            format!(
                " [default: {}]",
                value.as_f64().map_or(value.as_str().unwrap_or_default().into(), |number| number.to_string())
            )
        }),
        option.text("x-env").map(|name| format!(" [env: {name}]")),
    ];
    help.extend(notes.into_iter().flatten());
    let argument = Arg::new(option.key.as_str())
        .long(flag)
        .help(help)
        .help_heading((option.scope == Scope::Draw).then_some("Rendering"))
        .value_parser(move |text: &str| value(option, text));
    match option.text("x-value") {
        Some(name) => argument.value_name(name).action(if is_repeated { ArgAction::Append } else { ArgAction::Set }),
        None => argument.action(ArgAction::Set).num_args(0).default_missing_value("true"),
    }
}

/// A flag's text as the value of its option, or as one item of that.
fn value(option: &Description, text: &str) -> Result<Value, String> {
    let digits = text.trim_end_matches('%').trim_end_matches("px");
    let value = match (digits.parse::<u32>(), digits.parse::<f64>()) {
        (Ok(whole), _) if option.accepts("integer") || option.accepts("number") => whole.into(),
        (_, Ok(number)) if option.accepts("number") && number.is_finite() => number.into(),
        _ if option.accepts("boolean") => true.into(),
        _ if option.key == CSS && !text.contains('{') => {
            files::read_text(text.as_ref()).map_err(|error| error.to_string())?.into()
        }
        _ => Value::from(text),
    };
    let whole = if option.is_repeated() { json!([value]) } else { value.clone() };
    match GivenOptions::check(&option.key, &whole) {
        Err(cause) if cause.starts_with("invalid") && option.accepts("integer") => {
            Err("write a whole number from 0 up".into())
        }
        Err(cause) if cause.starts_with("invalid") => Err("write a number, such as 2 or 0.5".into()),
        checked => checked.map(|()| value),
    }
}
