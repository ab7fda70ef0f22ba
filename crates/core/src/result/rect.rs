//! Places and sizes in whole CSS pixels.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A rectangle in CSS pixels from the top left corner of a view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Rect {
    /// The left edge.
    pub x: i32,
    /// The top edge.
    pub y: i32,
    /// The extent to the right.
    pub width: u32,
    /// The extent downwards.
    pub height: u32,
}

/// The size of a view in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Size {
    /// The extent to the right.
    pub width: u32,
    /// The extent downwards.
    pub height: u32,
}

#[doc(hidden)]
impl Rect {
    /// The rectangle between four edges; empty where they cross.
    pub fn between(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        let span = |from: i32, to: i32| to.saturating_sub(from).max(0) as u32;
        Self { x: left, y: top, width: span(left, right), height: span(top, bottom) }
    }

    pub fn right(self) -> i32 {
        self.x.saturating_add_unsigned(self.width)
    }

    pub fn bottom(self) -> i32 {
        self.y.saturating_add_unsigned(self.height)
    }

    pub fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub fn is_empty(self) -> bool {
        self.area() == 0
    }

    pub fn intersection(self, other: Self) -> Self {
        let (right, bottom) = (self.right().min(other.right()), self.bottom().min(other.bottom()));
        Self::between(self.x.max(other.x), self.y.max(other.y), right, bottom)
    }

    pub fn center(self) -> (i32, i32) {
        (self.x + (self.width / 2) as i32, self.y + (self.height / 2) as i32)
    }

    /// Whether a pixel lies in it.
    pub fn has(self, (x, y): (i32, i32)) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    /// The area of the intersection over that of the union.
    pub fn overlap(self, other: Self) -> f32 {
        let shared = self.intersection(other).area();
        shared as f32 / (self.area() + other.area() - shared).max(1) as f32
    }

    /// The space between two rectangles, across plus down.
    pub fn gap(self, other: Self) -> i32 {
        let across = self.x.max(other.x) - self.right().min(other.right());
        across.max(0) + (self.y.max(other.y) - self.bottom().min(other.bottom())).max(0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    pub fn contains(self, other: Self) -> bool {
        self.x <= other.x && self.y <= other.y && self.right() >= other.right() && self.bottom() >= other.bottom()
    }

    /// The smallest rectangle around both. An empty one adds nothing.
    pub fn union(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::between(self.x.min(other.x), self.y.min(other.y), right, bottom)
    }

    /// Wider by `x` and taller by `y` on each side.
    pub fn grown(self, x: i32, y: i32) -> Self {
        let (right, bottom) = (self.right().saturating_add(x), self.bottom().saturating_add(y));
        Self::between(self.x.saturating_sub(x), self.y.saturating_sub(y), right, bottom)
    }

    /// The place of each of its pixels, row by row.
    pub fn pixels(self) -> impl Iterator<Item = (i32, i32)> + Clone {
        (self.y..self.bottom()).flat_map(move |y| (self.x..self.right()).map(move |x| (x, y)))
    }

    /// In device pixels, at this pixel ratio.
    pub fn scaled(self, scale: f32) -> Self {
        let scaled = |edge: i32| (edge as f32 * scale).round() as i32;
        Self::between(scaled(self.x), scaled(self.y), scaled(self.right()), scaled(self.bottom()))
    }

    pub fn moved(self, dx: i32, dy: i32) -> Self {
        Self { x: self.x.saturating_add(dx), y: self.y.saturating_add(dy), ..self }
    }
}

/// The smallest rectangle around all.
impl FromIterator<Self> for Rect {
    fn from_iter<I: IntoIterator<Item = Self>>(rects: I) -> Self {
        rects.into_iter().fold(Self::default(), Self::union)
    }
}

impl From<Size> for Rect {
    fn from(Size { width, height }: Size) -> Self {
        Self { x: 0, y: 0, width, height }
    }
}

/// `x,y,width,height`, as `--ignore` takes it.
impl fmt::Display for Rect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}

impl FromStr for Rect {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Result<Vec<i32>, _> = text.split(',').map(|number| number.trim().parse()).collect();
        match numbers.as_deref() {
            Ok(&[x, y, width @ (1..), height @ (1..)]) => Ok(Self { x, y, width: width as u32, height: height as u32 }),
            _ => Err(format!("{text:?} is no rectangle; write x,y,width,height in CSS pixels, such as 0,0,390,64")),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}
