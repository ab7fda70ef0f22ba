//! Asks Figma which frames an address holds, with their layers, and whether the file has changed.

use std::collections::HashMap;
use std::path::PathBuf;

use fidelis_core::layout::Bounds;
use fidelis_system::files;
use serde::Deserialize;

use super::address::Address;
use super::layers::Layer;
use crate::remote::service::{Failure, Service};
use crate::remote::store::{Outline, RemotePage, Store};

/// The kinds of node on a canvas that are screens, unlike the notes and arrows between them.
const FRAMES: [&str; 4] = ["FRAME", "COMPONENT", "COMPONENT_SET", "INSTANCE"];

/// How many levels a call asks for: more than designs have, and few enough for the JSON parser. Calls are scarcer than
/// bytes, so the layers come with the outline.
const FULL_DEPTH: usize = 40;

/// The same where Figma finds that too much: enough for the frames in a section on a canvas. Sections that lie deeper get
/// a further call, and the frames' text is read from their pictures.
const DEPTH_BELOW_A_NODE: usize = 2;
const DEPTH_BELOW_A_FILE: usize = 3;

/// Sections are nested a few deep at most. This bounds the calls if a server never stops returning more.
const MAX_CALLS: usize = 16;

/// A whole file, or one of the nodes that were asked for.
#[derive(Deserialize)]
struct Tree {
    document: Layer,
}

#[derive(Deserialize)]
struct File {
    version: String,
    document: Option<Layer>,
    /// How many levels it holds.
    #[serde(skip)]
    depth: usize,
    #[serde(default)]
    nodes: HashMap<String, Option<Tree>>,
}

/// What a container holds.
enum Item {
    /// With its layers, if the answer holds them all.
    Frame(RemotePage, Option<Box<Layer>>),
    /// The id of a section whose children lie below the depth of the answer.
    Unread(String),
}

/// The current outline. `cached` is reused if the file's version is unchanged, which is checked with a call that has a
/// far higher rate limit. The layers of each frame go into `store`.
pub(super) fn current(
    service: &Service,
    address: &Address,
    cached: Option<&Outline>,
    store: &Store,
) -> Result<Outline, Failure> {
    if let Some(cached) = cached.filter(|cached| cached.is_complete)
        && (address.version.is_some() || latest_version(service, address)?.as_ref() == Some(&cached.revision))
    {
        return Ok(cached.clone());
    }
    let file = fetch(service, &address.key, &address.nodes, address.version.as_deref())?;
    let revision = address.version.clone().unwrap_or_else(|| file.version.clone());
    let mut items = file.document.as_ref().map(|root| file.items(root, file.depth)).transpose()?.unwrap_or_default();
    for id in &address.nodes {
        let node = file.node(id)?;
        items.extend(if is_container(node) { file.items(node, file.depth)? } else { vec![file.frame(node)?] });
    }
    let mut pages = Vec::new();
    for (page, layers) in expand(service, &address.key, &revision, items)? {
        if let Some(json) = layers.and_then(|layers| serde_json::to_vec(&layers).ok()) {
            // Without them, the frame's text is read from its picture.
            let _ = files::write(&layers_path(store, &revision, &page), json);
        }
        pages.push(page);
    }
    if pages.is_empty() {
        return Err(Failure::Refused("there is no frame in it; copy the link to the node that is meant".into()));
    }
    Ok(Outline { revision, pages, is_complete: true })
}

pub(super) fn layers_path(store: &Store, revision: &str, frame: &RemotePage) -> PathBuf {
    store.path(revision, &format!("{} layers", frame.id))
}

/// A frame, with its layers if they have been read.
type ReadFrame = (RemotePage, Option<Box<Layer>>);

/// The frames of `items` in order, with each unread section replaced by its frames. One call reads all such sections.
fn expand(service: &Service, key: &str, version: &str, mut items: Vec<Item>) -> Result<Vec<ReadFrame>, Failure> {
    for _ in 0..MAX_CALLS {
        let unread = Vec::from_iter(
            items.iter().filter_map(|item| if let Item::Unread(id) = item { Some(id.clone()) } else { None }),
        );
        if unread.is_empty() {
            let frame = |item| if let Item::Frame(page, layers) = item { Some((page, layers)) } else { None };
            return Ok(items.into_iter().filter_map(frame).collect());
        }
        let file = fetch(service, key, &unread, Some(version))?;
        let read = |item| match item {
            Item::Unread(id) => file.items(file.node(&id)?, file.depth),
            frame => Ok(vec![frame]),
        };
        items = items.into_iter().map(read).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    }
    Err(Failure::Refused("its sections are nested too deeply; copy the link to an inner section".into()))
}

/// The file's version, or `None` if the token lacks the scope to read a file's metadata.
fn latest_version(service: &Service, address: &Address) -> Result<Option<String>, Failure> {
    match service.call::<serde_json::Value>(&["v1", "files", &address.key, "meta"], &[]) {
        Ok(about) => Ok(about["file"]["version"].as_str().map(Into::into)),
        Err(Failure::Refused(_)) => Ok(None),
        Err(failure) => Err(failure),
    }
}

/// The tree below each of `nodes`, or without any, of the whole file. If that is too large, its top.
fn fetch(service: &Service, key: &str, nodes: &[String], version: Option<&str>) -> Result<File, Failure> {
    let (ids, mut path, mut query) = (nodes.join(","), vec!["v1", "files", key], Vec::new());
    if !nodes.is_empty() {
        path.push("nodes");
        query.push(("ids", ids.as_str()));
    }
    query.extend(version.map(|version| ("version", version)));
    let depth = if nodes.is_empty() { DEPTH_BELOW_A_FILE } else { DEPTH_BELOW_A_NODE };
    let [full, top] = [FULL_DEPTH, depth].map(|depth| depth.to_string());
    Ok(match service.call_batch(&path, &[&query[..], &[("depth", &full)]].concat())? {
        Some(file) => File { depth: FULL_DEPTH, ..file },
        None => File { depth, ..service.call(&path, &[&query[..], &[("depth", &top)]].concat())? },
    })
}

impl File {
    fn node(&self, id: &str) -> Result<&Layer, Failure> {
        let missing = || Failure::Refused(format!("the file has no node {id}; copy the link to the frame again"));
        Ok(&self.nodes.get(id).and_then(Option::as_ref).ok_or_else(missing)?.document)
    }

    /// What is visible at or below a node, in the file's order. The answer holds `depth` more levels.
    fn items(&self, node: &Layer, depth: usize) -> Result<Vec<Item>, Failure> {
        let mut items = Vec::new();
        match node.visible {
            Some(false) => {}
            _ if is_container(node) && depth == 0 => items.push(Item::Unread(node.id.clone())),
            _ if is_container(node) => {
                for child in &node.children {
                    items.extend(self.items(child, depth - 1)?);
                }
            }
            _ if FRAMES.contains(&&*node.kind) => items.push(self.frame(node)?),
            _ => {}
        }
        Ok(items)
    }

    fn frame(&self, node: &Layer) -> Result<Item, Failure> {
        match node.absolute_bounding_box {
            Some(Bounds { width, height, .. }) if width > 0.0 && height > 0.0 => {
                let layers = (self.depth == FULL_DEPTH).then(|| node.clone().into());
                Ok(Item::Frame(RemotePage { id: node.id.clone(), width, height, hidden: false }, layers))
            }
            _ => Err(Failure::Refused(format!("node {} has no area; copy the link to a frame around it", node.id))),
        }
    }
}

fn is_container(node: &Layer) -> bool {
    matches!(&*node.kind, "DOCUMENT" | "CANVAS" | "SECTION")
}
