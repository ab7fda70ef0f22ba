//! Asks Figma which frames an address holds, and whether the file has changed.

use std::collections::HashMap;

use serde::Deserialize;

use super::address::Address;
use crate::render::remote::service::{Failure, Service};
use crate::render::remote::store::{Outline, Page};

/// The kinds of node on a canvas that are screens or slides, unlike the notes and arrows between them.
const FRAMES: [&str; 5] = ["FRAME", "COMPONENT", "COMPONENT_SET", "INSTANCE", "SLIDE"];

/// Deep enough for the frames in a section on a canvas.
const DEPTH_BELOW_A_CANVAS: &str = "2";
const DEPTH_BELOW_A_FILE: &str = "3";

/// A whole file, or one of the nodes that were asked for.
#[derive(Deserialize)]
struct Tree {
    document: Node,
}

#[derive(Deserialize)]
struct File {
    version: String,
    document: Option<Node>,
    #[serde(default)]
    nodes: HashMap<String, Option<Tree>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: String,
    #[serde(rename = "type")]
    kind: String,
    visible: Option<bool>,
    absolute_bounding_box: Option<Bounds>,
    #[serde(default)]
    children: Vec<Node>,
}

#[derive(Clone, Copy, Deserialize)]
struct Bounds {
    width: f32,
    height: f32,
}

/// The outline as it is now. `kept` serves if the file is unchanged, which a call with a far higher limit tells.
pub(super) fn current(service: &Service, address: &Address, kept: Option<&Outline>) -> Result<Outline, Failure> {
    if let Some(kept) = kept
        && (address.version.is_some() || latest_version(service, address)?.as_ref() == Some(&kept.revision))
    {
        return Ok(kept.clone());
    }
    let file = fetch(service, address)?;
    let mut frames = file.document.iter().flat_map(Node::frames).collect::<Vec<_>>();
    for id in &address.nodes {
        let lacking = || Failure::Refused(format!("the file has no node {id}; copy the link to the frame again"));
        let node = &file.nodes.get(id).and_then(Option::as_ref).ok_or_else(lacking)?.document;
        frames.extend(if node.is_container() { node.frames() } else { vec![node] });
    }
    let pages = frames.into_iter().map(Node::page).collect::<Result<Vec<_>, _>>()?;
    if pages.is_empty() {
        return Err(Failure::Refused("there is no frame in it; copy the link to the node that is meant".into()));
    }
    Ok(Outline { revision: address.version.clone().unwrap_or(file.version), pages })
}

/// There is none if the token lacks the scope for a file's metadata.
fn latest_version(service: &Service, address: &Address) -> Result<Option<String>, Failure> {
    match service.call::<serde_json::Value>(&["v1", "files", &address.key, "meta"], &[]) {
        Ok(about) => Ok(about["file"]["version"].as_str().map(Into::into)),
        Err(Failure::Refused(_)) => Ok(None),
        Err(failure) => Err(failure),
    }
}

fn fetch(service: &Service, address: &Address) -> Result<File, Failure> {
    let ids = address.nodes.join(",");
    let (mut path, mut query) = (vec!["v1", "files", &address.key], vec![("depth", DEPTH_BELOW_A_FILE)]);
    if !ids.is_empty() {
        path.push("nodes");
        query = vec![("ids", &ids), ("depth", DEPTH_BELOW_A_CANVAS)];
    }
    query.extend(address.version.as_deref().map(|version| ("version", version)));
    service.call(&path, &query)
}

impl Node {
    fn is_container(&self) -> bool {
        matches!(&*self.kind, "DOCUMENT" | "CANVAS" | "SECTION")
    }

    /// The visible frames in a container, in the file's order.
    fn frames(&self) -> Vec<&Self> {
        match self.visible {
            Some(false) => Vec::new(),
            _ if self.is_container() => self.children.iter().flat_map(Self::frames).collect(),
            _ => FRAMES.contains(&&*self.kind).then_some(self).into_iter().collect(),
        }
    }

    fn page(&self) -> Result<Page, Failure> {
        match self.absolute_bounding_box {
            Some(Bounds { width, height }) if width > 0.0 && height > 0.0 => {
                Ok(Page { id: self.id.clone(), width, height, hidden: false })
            }
            _ => Err(Failure::Refused(format!("node {} has no area; copy the link to a frame around it", self.id))),
        }
    }
}
