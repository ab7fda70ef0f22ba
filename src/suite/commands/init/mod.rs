//! `fidelis init`: makes a working suite from one reference and its candidate.

mod create;
mod import;
mod materials;
mod request;
mod settings_text;

pub(crate) use create::{InitReport, init};
pub(crate) use request::InitRequest;
