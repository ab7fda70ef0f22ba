//! The process that the npm and Python packages keep warm. Its protocol is theirs alone, and may change in any release.
//!
//! Each line of standard input is a request in JSON. Each gets one line on standard output, in the same order:
//! `{"result": ..}`, or `{"refused": "why"}`. A pair that cannot be measured is a result, with the verdict `error`.

mod options;
mod request;
mod serve;

pub(crate) use options::options_schema;
pub(crate) use serve::{answer_one, serve};
