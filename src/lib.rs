//! A visual-fidelity verifier: renders an original and its conversion, scores what a person would see, and says what to
//! fix.
//!
//! The right answer is the *reference*, and the attempt is the *candidate*. Each is a [`Source`]: a picture, a folder of
//! pictures, an HTML file, a URL, SVG, PDF, an Office file, a Figma node or a Google Slides deck. Each width of a page,
//! or page of a document, is a [`View`]. A view's *score* is the percentage of its visible content that differs, and its
//! [`Finding`]s say what is wrong. A [`Problem`] is a reason to doubt the measurement itself.
//!
//! # Two sources
//!
//! ```
//! # #[cfg(feature = "browser")] {
//! let mut options = fidelis::Options::default();
//! options.render.widths = vec![390, 1280];
//! let comparison = fidelis::compare("examples/rebuild/original", "examples/rebuild/rebuild", &options)?;
//!
//! assert!(!comparison.passed());
//! for cause in &comparison.causes {
//!     println!("{}", cause.message);
//! }
//! # }
//! # Ok::<(), fidelis::Error>(())
//! ```
//!
//! A [`Comparison`] prints as the text of `fidelis compare`, and serialises as its JSON.
//!
//! # Two pictures
//!
//! ```
//! use fidelis::{FindingKind, Options, Picture, compare_pictures};
//!
//! // A red square on white, 20 pixels wide, `left` pixels from the edge.
//! let square = |left: u32| {
//!     let is_inside = |at: u32| (left..left + 20).contains(&(at % 100)) && (40..60).contains(&(at / 100));
//!     let pixels = (0..100 * 100).flat_map(|at| if is_inside(at) { [200, 0, 0] } else { [255; 3] });
//!     Picture::from_rgb(100, 100, pixels.collect())
//! };
//! let options = Options::default();
//! assert!(compare_pictures(&square(30)?, &square(31)?, &options)?.passed());
//!
//! let moved = compare_pictures(&square(30)?, &square(42)?, &options)?;
//! let finding = &moved.views[0].findings[0];
//! assert_eq!((finding.kind, finding.dx), (FindingKind::Moved, Some(12)));
//! # Ok::<(), fidelis::Error>(())
//! ```
//!
//! # In a test
//!
//! [`assert_alike`] panics with the findings, so `cargo test` prints what to fix.
//!
//! ```
//! # #[cfg(feature = "svg")]
//! fidelis::assert_alike("corpus/chart/reference.svg", "corpus/chart/candidate.svg", &Default::default());
//! ```
//!
//! # Features
//!
//! With `default-features = false` the crate compares pictures, and builds little.
//!
//! | Feature | Adds | Default |
//! |---|---|---|
//! | `svg` | SVG, drawn by resvg | yes |
//! | `browser` | HTML files and URLs, drawn by an installed Chromium | yes |
//! | `pdf` | PDF, and Office files through an installed LibreOffice | yes |
//! | `remote` | Figma and Google Slides | yes |
//! | `cli` | The `fidelis` program: suites, reports and the agent loop | yes |
//! | `mcp` | `fidelis mcp` | yes |
//! | `attach` | A browser that is already running, by its `ws://` address. Its build uses a GPL-3.0 crate | no |

#![warn(missing_docs)]

mod library;

#[cfg(feature = "cli")]
mod agent;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod result;
#[cfg(feature = "cli")]
mod suite;
#[cfg(feature = "cli")]
mod worker;

pub use fidelis_core::error::{Error, Result};
pub use fidelis_core::result::{
    Cause, Comparison, Declaration, Finding, FindingKind, Forgiven, Gain, Problem, ProblemKind, Property, Rect, Rule,
    Severity, Shortcut, ShortcutKind, Side, Size, Stage, Verdict, View,
};
pub use fidelis_engine::options::{Forgive, Options};
pub use fidelis_source::{RenderOptions, Source};
pub use library::{Picture, assert_alike, compare, compare_pictures};
