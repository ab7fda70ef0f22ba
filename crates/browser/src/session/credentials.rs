//! The secrets with which a page is loaded.

use fidelis_core::secrets::Secrets;
use fidelis_source::RenderOptions;
use fidelis_source::step::Step;

use super::storage_state::StorageState;

/// The secrets in the options' headers, cookies and storage state, and those that their steps take from the environment.
pub fn secrets_of(options: &RenderOptions) -> Secrets {
    let mut secrets = Secrets::default();
    options.headers.iter().chain(&options.cookies).for_each(|(_, value)| secrets.add(value));
    let steps = options.steps.iter().filter_map(|line| line.parse::<Step>().ok());
    steps
        .filter(|step| step.variable().is_some())
        .filter_map(|step| step.text().ok())
        .for_each(|text| secrets.add(&text));
    // A file that cannot be read is reported when the page is opened.
    let state = options.storage_state.as_deref().and_then(|path| StorageState::read(path).ok());
    state.iter().flat_map(StorageState::values).for_each(|value| secrets.add(&value));
    secrets
}
