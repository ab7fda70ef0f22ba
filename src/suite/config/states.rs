//! The further cases that the states of a `[[case]]` table make.

use fidelis_source::{Kind, RECORDING_SUFFIX};

use super::case::CaseSpec;
use super::case_names::validate_name;
use super::settings::StateTable;

/// A case, and then a case for each of its states.
pub(super) fn with_states(spec: CaseSpec, states: &[StateTable]) -> Result<Vec<CaseSpec>, String> {
    if !states.is_empty() && spec.reference.kind().is_ok_and(|kind| kind != Kind::Page) {
        return Err("steps cannot be taken in this reference; give each state a case with its own screenshots".into());
    }
    let in_state = |state: &StateTable| {
        validate_name(&state.name)?;
        if state.name.contains('/') {
            return Err(format!("{:?} cannot name a state; leave out the slash", state.name));
        }
        let mut own = CaseSpec { name: format!("{}@{}", spec.name, state.name), ..spec.clone() };
        own.options.render.steps.extend(state.steps.iter().cloned());
        own.options.validate().map_err(|error| error.to_string())?;
        if let Some(stem) = spec.reference.to_string().strip_suffix(RECORDING_SUFFIX).filter(|_| spec.is_recorded()) {
            own.reference = format!("{stem}@{}{RECORDING_SUFFIX}", state.name).into();
        }
        Ok(own)
    };
    let more: Vec<CaseSpec> = states.iter().map(in_state).collect::<Result<_, _>>()?;
    Ok([spec].into_iter().chain(more).collect())
}
