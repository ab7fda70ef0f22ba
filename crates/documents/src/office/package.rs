//! The zip file of XML parts that an Office file is, read within limits.

use std::fmt::Display;
use std::io::{Cursor, Read};

use fidelis_system::files;
use roxmltree::{Document, Node};
use zip::ZipArchive;

/// Limits on what a package unpacks to, all together and in one XML part.
const MAX_UNPACKED_BYTES: u128 = 2 << 30;
const MAX_XML_BYTES: u64 = 128 << 20;

/// The XML parser recurses. Tables in groups in text boxes stay far below this.
const MAX_DEPTH: usize = 256;

/// An open package. Errors say what is wrong with it.
pub(super) struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Package<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, String> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES) {
            return Err(format!("it unpacks to more than the limit of {} GiB; split it", MAX_UNPACKED_BYTES >> 30));
        }
        Ok(Self(archive))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.index_for_name(name).is_some()
    }

    /// The XML parts whose names begin with `start`.
    pub(super) fn names(&self, start: &str) -> Vec<String> {
        let names = self.0.file_names().flatten();
        names.filter(|name| name.starts_with(start) && name.ends_with(".xml")).map(Into::into).collect()
    }

    /// Parses an XML part, and passes its root element to `look`.
    pub(super) fn read<T>(&mut self, name: &str, look: impl FnOnce(Node) -> T) -> Result<T, String> {
        let broken = |cause: &dyn Display| damaged(format_args!("{name}: {cause}"));
        let mut bytes = Vec::new();
        let part = self.0.by_name(name).map_err(|cause| broken(&cause))?;
        if part.take(MAX_XML_BYTES).read_to_end(&mut bytes).map_err(|cause| broken(&cause))? as u64 == MAX_XML_BYTES {
            return Err(format!("{name} in it is past the limit of {} MiB; split the document", MAX_XML_BYTES >> 20));
        }
        let text = files::text(&bytes);
        if depth(&text) > MAX_DEPTH {
            return Err(broken(&format_args!("nested more than {MAX_DEPTH} deep")));
        }
        Ok(look(Document::parse(&text).map_err(|cause| broken(&cause))?.root_element()))
    }
}

/// How deep the elements of an XML text nest.
fn depth(xml: &str) -> usize {
    let depths = xml.split('<').skip(1).scan(0usize, |depth, tag| {
        if tag.starts_with('/') {
            *depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['?', '!']) && !tag.contains("/>") {
            *depth += 1;
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

pub(super) fn damaged(cause: impl Display) -> String {
    format!("the file is damaged or cut off ({cause}); save or copy it again")
}

/// The elements with this name, in any namespace: the strict and the usual form of a format differ only in those.
pub(super) fn all<'a, 'i>(root: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    root.descendants().filter(move |node| node.tag_name().name() == name)
}

/// The attribute with this name, in any namespace.
pub(super) fn attribute<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == name).map(|attribute| attribute.value())
}
