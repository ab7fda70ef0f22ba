//! `fidelis record`: makes or extends a suite whose references are its pages as they look now.

mod create;
mod tables;

pub(crate) use create::record;
pub(crate) use tables::RecordRequest;
