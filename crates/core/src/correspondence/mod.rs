//! Which item of the reference's scene is which of the candidate's. The distance, the findings and the repair all read this.
//!
//! Words are paired by their `text`. What is left of them is paired by its `look`, as are icons, lines and pictures, and
//! `boxes` by what they hold.

mod boxes;
mod look;
mod noise;
mod pairs;
mod stages;
pub mod text;

pub use noise::without_noise;
pub use pairs::Correspondence;
pub use stages::pair;
