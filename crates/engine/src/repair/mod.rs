//! Finds the CSS edits that bring a page closer, by trying them in the live page.
//!
//! `propose` offers edits cheaply: the reference's own values, colours read from the pixels, other numbers for the
//! declarations in effect, and common keywords. Most are rejected from the boxes that the browser then lays out
//! (`targets`), without a capture. The best few are captured and measured, and only one that lowers the distance is kept.
//!
//! Each part imports only from those before it: `budget`, `assessment`, `source`, `component`, `tab`, `anchoring`, `targets`, `propose`, `view`,
//! `tune`, `agenda`, `explore`, `repaint`, `advice`, `edited`, `search`.

mod advice;
mod agenda;
mod anchoring;
mod assessment;
mod budget;
mod component;
mod edited;
mod explore;
mod propose;
mod repaint;
mod search;
mod source;
mod tab;
mod targets;
mod tune;
mod view;

pub use assessment::Assessment;
pub use search::{Plan, Repair, search};
pub use source::FileChange;
pub use view::TrialView;
