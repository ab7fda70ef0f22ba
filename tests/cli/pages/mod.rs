//! The CSS gate and the HTML report, through a real browser.

mod css_gate;
mod report;
