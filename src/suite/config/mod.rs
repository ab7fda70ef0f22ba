//! What `fidelis.toml` says, and the cases that it expands to.

mod builtin_fixtures;
mod case;
mod case_names;
mod case_options;
mod catalog;
pub(super) mod converter_command;
mod css_rules;
mod expand;
mod file;
mod holdout_split;
mod settings;

mod suggest;
mod values;
mod variants;
pub(super) mod widths;

pub(super) use builtin_fixtures::BuiltinFixture;
pub(super) use case::{CaseSpec, is_live, may_be_page};
pub(super) use case_names::{default_name, validate_name};

pub(super) use catalog::{Catalog, CatalogEntry, Listing, STORYBOOK_INDEX};
pub(super) use css_rules::CssRules;
pub(super) use expand::{entry_cases, expand_cases};
pub(super) use file::SettingsFile;
pub(crate) use settings::Settings;
pub(super) use settings::{CaseTable, Expectation, FixtureTable, GateTable, ServerTable};
pub(crate) use suggest::suggestion;
