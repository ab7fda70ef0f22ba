//! Reads the words of a picture that has none of its own, and keeps each reading by the picture's content.

mod faces;
mod tesseract;

use std::sync::Arc;

use fidelis_core::error::Result;
use fidelis_core::picture::Picture;
use fidelis_core::reading;
use fidelis_core::scene::Content;
use fidelis_system::files;
use fidelis_system::paths::cache_folder;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub use tesseract::Tesseract;

use crate::RenderOptions;
use crate::fonts::{self, Fonts};

/// Raised whenever the same picture would be read otherwise.
const METHOD: u32 = 3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Reading {
    /// The program that recognised the text, with its version.
    pub reader: String,
    /// In CSS pixels.
    pub content: Arc<Content>,
}

/// Reads an opaque picture that has `scale` pixels to a CSS pixel.
pub fn read(picture: &Picture, scale: f32, options: &RenderOptions) -> Result<Reading> {
    let (tesseract, fonts) = (Tesseract::find(options)?, Fonts::load(&options.fonts)?);
    let installed = Vec::from_iter(fonts.database().faces().map(|face| &face.post_script_name));
    let (version, own_fonts) = (env!("CARGO_PKG_VERSION"), fonts::signature(&options.fonts)?);
    let key =
        format!("{version} {METHOD} {} {scale} {} {installed:?} {own_fonts}", picture.digest(), tesseract.signature());
    let path = cache_folder().join("readings").join(files::digest(key)).with_extension("json");
    if let Some(known) = std::fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok()) {
        return Ok(known);
    }
    let lines = reading::lines(picture, scale);
    let images: Vec<_> = lines.par_iter().map(|line| line.image(picture)).collect();
    let recognized = tesseract.recognize(&images)?;
    let letters = recognized.iter().flatten().flat_map(|word| word.text.chars());
    let content = reading::content(picture, scale, &lines, &recognized, &faces::likely(&fonts, letters.max()));
    let reading = Reading { reader: tesseract.name()?, content: content.scaled(1.0 / scale).into() };
    // A cache that cannot be written only costs time.
    let _ = serde_json::to_vec(&reading).map(|json| files::write(&path, json));
    Ok(reading)
}
