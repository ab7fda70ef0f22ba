//! Asks Figma which frames an address holds, and whether the file has changed.

use std::collections::HashMap;

use serde::Deserialize;

use super::address::Address;
use crate::remote::service::{Failure, Service};
use crate::remote::store::{Outline, RemotePage};

/// The kinds of node on a canvas that are screens, unlike the notes and arrows between them.
const FRAMES: [&str; 4] = ["FRAME", "COMPONENT", "COMPONENT_SET", "INSTANCE"];

/// How many levels one call returns: enough for the frames in a section on a canvas. A whole tree can be enormous, so
/// sections that lie deeper get a further call.
const DEPTH_BELOW_A_NODE: usize = 2;
const DEPTH_BELOW_A_FILE: usize = 3;

/// Sections are nested a few deep at most. This bounds the calls if a server never stops returning more.
const MAX_CALLS: usize = 16;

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

/// What a container holds.
enum Item {
    Frame(RemotePage),
    /// The id of a section whose children lie below the depth of the answer.
    Unread(String),
}

#[derive(Clone, Copy, Deserialize)]
struct Bounds {
    width: f32,
    height: f32,
}

/// The current outline. `cached` is reused if the file's version is unchanged, which is checked with a call that has a
/// far higher rate limit.
pub(super) fn current(service: &Service, address: &Address, cached: Option<&Outline>) -> Result<Outline, Failure> {
    if let Some(cached) = cached.filter(|cached| cached.is_complete)
        && (address.version.is_some() || latest_version(service, address)?.as_ref() == Some(&cached.revision))
    {
        return Ok(cached.clone());
    }
    let file = fetch(service, &address.key, &address.nodes, address.version.as_deref())?;
    let revision = address.version.clone().unwrap_or_else(|| file.version.clone());
    let mut items = file.document.as_ref().map(|root| root.items(DEPTH_BELOW_A_FILE)).transpose()?.unwrap_or_default();
    for id in &address.nodes {
        let node = file.node(id)?;
        items.extend(if node.is_container() {
            node.items(DEPTH_BELOW_A_NODE)?
        } else {
            vec![Item::Frame(node.page()?)]
        });
    }
    let pages = expand(service, &address.key, &revision, items)?;
    if pages.is_empty() {
        return Err(Failure::Refused("there is no frame in it; copy the link to the node that is meant".into()));
    }
    Ok(Outline { revision, pages, is_complete: true })
}

/// The frames of `items` in order, with each unread section replaced by its frames. One call reads all such sections.
fn expand(service: &Service, key: &str, version: &str, mut items: Vec<Item>) -> Result<Vec<RemotePage>, Failure> {
    for _ in 0..MAX_CALLS {
        let (mut pages, mut unread) = (Vec::new(), Vec::new());
        for item in &items {
            match item {
                Item::Frame(page) => pages.push(page.clone()),
                Item::Unread(id) => unread.push(id.clone()),
            }
        }
        if unread.is_empty() {
            return Ok(pages);
        }
        let file = fetch(service, key, &unread, Some(version))?;
        let read = |item| match item {
            Item::Unread(id) => file.node(&id)?.items(DEPTH_BELOW_A_NODE),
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

/// The top of the tree below each of `nodes`, or without any, of the whole file.
fn fetch(service: &Service, key: &str, nodes: &[String], version: Option<&str>) -> Result<File, Failure> {
    let ids = nodes.join(",");
    let depth = if nodes.is_empty() { DEPTH_BELOW_A_FILE } else { DEPTH_BELOW_A_NODE }.to_string();
    let (mut path, mut query) = (vec!["v1", "files", key], vec![("depth", depth.as_str())]);
    if !nodes.is_empty() {
        path.push("nodes");
        query.push(("ids", &ids));
    }
    query.extend(version.map(|version| ("version", version)));
    service.call(&path, &query)
}

impl File {
    fn node(&self, id: &str) -> Result<&Node, Failure> {
        let missing = || Failure::Refused(format!("the file has no node {id}; copy the link to the frame again"));
        Ok(&self.nodes.get(id).and_then(Option::as_ref).ok_or_else(missing)?.document)
    }
}

impl Node {
    fn is_container(&self) -> bool {
        matches!(&*self.kind, "DOCUMENT" | "CANVAS" | "SECTION")
    }

    /// What is visible at or below this node, in the file's order. The answer holds `depth` more levels.
    fn items(&self, depth: usize) -> Result<Vec<Item>, Failure> {
        let mut items = Vec::new();
        match self.visible {
            Some(false) => {}
            _ if self.is_container() && depth == 0 => items.push(Item::Unread(self.id.clone())),
            _ if self.is_container() => {
                for child in &self.children {
                    items.extend(child.items(depth - 1)?);
                }
            }
            _ if FRAMES.contains(&&*self.kind) => items.push(Item::Frame(self.page()?)),
            _ => {}
        }
        Ok(items)
    }

    fn page(&self) -> Result<RemotePage, Failure> {
        match self.absolute_bounding_box {
            Some(Bounds { width, height }) if width > 0.0 && height > 0.0 => {
                Ok(RemotePage { id: self.id.clone(), width, height, hidden: false })
            }
            _ => Err(Failure::Refused(format!("node {} has no area; copy the link to a frame around it", self.id))),
        }
    }
}
