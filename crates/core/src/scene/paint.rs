//! How a box is painted: its fill, border, corners and shadow.

use std::fmt;

use crate::css::hex;
use crate::picture::Rgb;
use crate::score::color::{UNSEEN, distance};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Paint {
    pub fill: Fill,
    /// A border that runs all round. One along a single side is a line.
    pub border: Option<Border>,
    pub radius: f32,
    pub shadow: Option<Shadow>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fill {
    Solid(Rgb),
    /// The angle is in degrees as in CSS, and the colours are spread evenly.
    Gradient {
        angle: f32,
        colors: Vec<Rgb>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Border {
    pub width: u32,
    pub color: Rgb,
}

/// A black shadow that falls straight down. Lengths are in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shadow {
    pub drop: f32,
    pub blur: f32,
    pub spread: f32,
    pub opacity: f32,
}

impl Default for Fill {
    fn default() -> Self {
        Self::Solid([255; 3])
    }
}

impl Fill {
    /// Its colour in the middle.
    pub fn color(&self) -> Rgb {
        match self {
            Self::Solid(color) => *color,
            Self::Gradient { colors, .. } => mix(colors[(colors.len() - 1) / 2], colors[colors.len() / 2], 0.5),
        }
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        /// The degrees by which two readings of one gradient differ.
        const SAME_ANGLE: f32 = 8.0;
        match (self, other) {
            (Self::Solid(a), Self::Solid(b)) => distance(*a, *b) < UNSEEN,
            (Self::Gradient { angle, colors }, Self::Gradient { angle: other_angle, colors: others }) => {
                let ends = |colors: &[Rgb]| [colors[0], colors[colors.len() - 1]];
                (angle - other_angle).abs() <= SAME_ANGLE
                    && distance(self.color(), other.color()) <= 2 * UNSEEN
                    && ends(colors).into_iter().zip(ends(others)).all(|(a, b)| distance(a, b) <= 2 * UNSEEN)
            }
            _ => false,
        }
    }
}

/// The colour that lies `part` of the way from one to another. It may lie beyond the second.
pub fn mix(from: Rgb, to: Rgb, part: f32) -> Rgb {
    std::array::from_fn(|at| (f32::from(from[at]) + part * (f32::from(to[at]) - f32::from(from[at]))).round() as u8)
}

/// Each of these is shown as a CSS value.
impl fmt::Display for Fill {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Solid(color) => out.write_str(&hex(*color)),
            Self::Gradient { angle, colors } => {
                write!(
                    out,
                    "linear-gradient({angle}deg, {})",
                    Vec::from_iter(colors.iter().copied().map(hex)).join(", ")
                )
            }
        }
    }
}

impl fmt::Display for Border {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}px solid {}", self.width, hex(self.color))
    }
}

impl fmt::Display for Shadow {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let length = |length: f32| if length == 0.0 { "0".into() } else { format!("{length}px") };
        let spread = if self.spread == 0.0 { String::new() } else { format!(" {}px", self.spread) };
        write!(out, "0 {} {}{spread} rgba(0, 0, 0, {})", length(self.drop), length(self.blur), self.opacity)
    }
}
