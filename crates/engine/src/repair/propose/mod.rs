//! Cheap sources of edits. Nothing here predicts a layout: the browser does that in a trial. Pure.

mod dictionary;
mod differences;
mod findings;
mod knob;
mod pixels;

pub(super) use dictionary::{added_knobs, keywords, paint_keywords, paint_knobs};
pub(super) use differences::{Proposal, from_differences};
pub(super) use findings::differences as measured_differences;
pub(super) use knob::{Knob, written_knobs};
pub(super) use pixels::{differences as pixel_differences, wrong_parts, wrongness};
