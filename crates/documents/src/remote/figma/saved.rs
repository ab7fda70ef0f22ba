//! A picture that was exported from Figma, with the frame's nodes in a file beside it.

use std::collections::BTreeMap;
use std::path::Path;

use fidelis_core::error::{Error, Result};
use fidelis_source::{Extent, OpenedSource, exports, gzip};
use fidelis_system::files;
use serde::Deserialize;

use super::layers::Layer;
use crate::annotated::Annotated;

/// How much the proportions of a frame and of its picture may differ, as a part of them.
const SAME_SHAPE: f32 = 0.005;

/// The answer of `/v1/files/KEY/nodes`, or one of its entries.
#[derive(Deserialize)]
struct Saved {
    document: Option<Layer>,
    #[serde(default)]
    nodes: BTreeMap<String, Option<Saved>>,
}

/// `picture`, with the content of the frame that it shows, if a file beside it has a frame of its shape.
pub fn with_nodes(path: &Path, picture: Box<dyn OpenedSource>) -> Result<Box<dyn OpenedSource>> {
    let (Some(nodes), Some(Extent::Pixels { size, .. })) =
        (exports::nodes_of(path), picture.parts().first().map(|part| part.extent))
    else {
        return Ok(picture);
    };
    let refuse = |cause: String| {
        Error::input(nodes.display(), format!("{cause}; save what Figma's API gives for the frame, or remove the file"))
    };
    let text =
        files::text(&gzip::unzip(files::read(&nodes)?).map_err(|_| refuse("it is damaged or too large".into()))?);
    let saved: Saved = serde_json::from_str(&text).map_err(|cause| refuse(cause.to_string()))?;
    let mut frames = saved.document.into_iter().chain(saved.nodes.into_values().filter_map(|entry| entry?.document));
    let is_shown = |frame: &Layer| {
        let shape = frame.absolute_bounding_box.map_or(0.0, |bounds| bounds.height / bounds.width);
        (shape * size.width as f32 / size.height as f32 - 1.0).abs() <= SAME_SHAPE
    };
    Ok(match frames.find(is_shown) {
        Some(frame) => Annotated::boxed(picture, move |request, _| frame.content(request.width)),
        None => picture,
    })
}
