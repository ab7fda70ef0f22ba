//! Runs one turn of an agent program, and reads its answer, commands and cost from its output.

mod agent;
mod events;
mod mentions;
mod preset;
pub(crate) mod price;
mod turn;

pub(super) use agent::Agent;
pub(crate) use preset::PRESETS;
pub(super) use turn::{Conversation, Turn, TurnResult, fidelis_path};
