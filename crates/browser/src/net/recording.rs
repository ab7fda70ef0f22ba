//! The stored form of a recording: one JSON file, and assets that are named by their content.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_source::geometry::Geometry;
use fidelis_system::files;
use fidelis_system::paths::RealPath;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::http::{HttpRequest, HttpResponse, Route};

const VERSION: u32 = 1;

/// The name of the folder of assets. It lies beside a recording or above it.
pub const ASSETS: &str = "assets";

/// A longer string of a document becomes an asset, so that cases share it. Most are stylesheets.
const LONGEST_INLINE: usize = 2000;

/// Why a request fails that the live page never made.
pub const NOT_RECORDED: &str = "is not in the recording; record the page again with `fidelis record`";
pub const RECORD_AGAIN: &str = "in a suite, `fidelis record` records it again";

/// A page after its steps, at some widths: as documents, or as screenshots.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Recording {
    version: u32,
    /// The page's address, without its query and fragment.
    pub url: String,
    /// It decides whether the page is laid out in quirks mode.
    pub doctype: String,
    /// How many folders above the recording's own the assets' folder lies.
    assets_above: usize,
    pub views: Vec<RecordedView>,
    /// What the documents load, by [`key_of`] its URL.
    pub files: BTreeMap<String, RecordedFile>,
    /// Each is a list of nodes; see `scripts/serialize.js`. Widths at which the page is the same share one.
    pub documents: Vec<Vec<Value>>,
    #[serde(skip)]
    assets: BTreeMap<String, Vec<u8>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RecordedView {
    pub width: u32,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Content {
    /// An index into the documents.
    Document(usize),
    Screenshot(Screenshot),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Screenshot {
    pub asset: String,
    pub scale: f32,
    #[serde(flatten)]
    pub geometry: Geometry,
    /// The whole content of each of the geometry's boxes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub box_assets: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RecordedFile {
    Body {
        asset: String,
        #[serde(rename = "type")]
        content_type: String,
    },
    Redirect(String),
    /// The live page asked for it in vain.
    Missing,
}

/// A URL with a digest in place of its query, which may hold a signature or a token.
pub fn key_of(url: &str) -> String {
    let url = url.split('#').next().unwrap_or(url);
    url.split_once('?').map_or(url.into(), |(path, query)| format!("{path}?{}", &files::digest(query)[..12]))
}

/// Calls `change` on each value within `value` that is not a list, from the inside out.
pub fn for_each_value(value: &mut Value, change: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Array(items) => return items.iter_mut().for_each(|item| for_each_value(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| for_each_value(field, change)),
        _ => {}
    }
    change(value);
}

/// Whether `name` is that of an asset with this content.
pub fn is_asset(name: &str, bytes: &[u8]) -> bool {
    name.split_once('.').is_some_and(|(digest, _)| digest == files::digest(bytes))
}

impl Recording {
    /// Reads a recording with all its assets, and checks them.
    pub fn open(path: &Path) -> Result<Self> {
        let mut recording = Self::without_assets(path)?;
        for (name, file) in recording.asset_files(path)? {
            let bytes = files::read(&file).ok().filter(|bytes| is_asset(&name, bytes));
            let cause = || format!("its asset {} is missing or changed; restore it, or {RECORD_AGAIN}", file.display());
            let bytes = bytes.ok_or_else(|| Error::input(path.display(), cause()))?;
            recording.assets.insert(name, bytes);
        }
        Ok(recording)
    }

    /// The name and the file of each asset, given the recording's own path.
    pub fn asset_files(&mut self, path: &Path) -> Result<Vec<(String, PathBuf)>> {
        let real = path.real().map_err(Error::read(path))?;
        let folder = real.ancestors().nth(self.assets_above.saturating_add(1)).unwrap_or(&real).join(ASSETS);
        let file = |name: String| (name.clone(), folder.join(Path::new(&name).file_name().unwrap_or_default()));
        Ok(self.asset_names().into_iter().map(file).collect())
    }

    pub fn without_assets(path: &Path) -> Result<Self> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::input(path.display(), format!("the recording is damaged ({cause}); restore it, or {RECORD_AGAIN}"))
        };
        let value: Value = serde_json::from_str(&files::read_text(path)?).map_err(|cause| damaged(&cause))?;
        fidelis_system::versions::refuse_newer(path.display(), value["version"].as_u64(), VERSION)?;
        let recording: Self = serde_json::from_value(value).map_err(|cause| damaged(&cause))?;
        let is_whole = |view: &RecordedView| match view.content {
            Content::Document(index) => index < recording.documents.len(),
            Content::Screenshot(_) => recording.is_pixels(),
        };
        match !recording.views.is_empty() && recording.views.iter().all(is_whole) {
            true => Ok(recording),
            false => Err(damaged(&"a view has no document")),
        }
    }

    /// Writes the assets into the folder of assets in `home`, and then the recording, which lies in or below `home`.
    pub fn write(mut self, path: &Path, home: &Path, write: impl Fn(&Path, &[u8]) -> Result<()>) -> Result<()> {
        self.version = VERSION;
        self.assets_above = path.ancestors().skip(1).position(|folder| folder == home).unwrap_or_default();
        let mut documents = std::mem::take(&mut self.documents);
        for node in documents.iter_mut().flatten() {
            for_each_value(node, &mut |value| {
                if let Some(text) = value.as_str().filter(|text| text.len() > LONGEST_INLINE) {
                    *value = json!({ ".asset": self.add_asset(text.into(), "txt") });
                }
            });
        }
        self.documents = documents;
        for (name, bytes) in &self.assets {
            let file = home.join(ASSETS).join(name);
            if files::read(&file).ok().as_ref() != Some(bytes) {
                write(&file, bytes)?;
            }
        }
        write(path, self.json().as_bytes())
    }

    /// JSON with a line for each view, file and node, so that a change to the page is a small diff.
    fn json(&self) -> String {
        let block =
            |lines: Vec<String>| lines.iter().map(|line| format!("\n{line}")).collect::<Vec<_>>().join(",") + "\n";
        let views = block(self.views.iter().map(|view| json!(view).to_string()).collect());
        let files = block(self.files.iter().map(|(url, file)| format!("{}:{}", json!(url), json!(file))).collect());
        let document = |nodes: &Vec<Value>| format!("[{}]", block(nodes.iter().map(Value::to_string).collect()));
        let documents = block(self.documents.iter().map(document).collect());
        let Self { version, assets_above, .. } = self;
        let (url, doctype) = (json!(self.url), json!(self.doctype));
        format!(
            "{{\"version\":{version},\"url\":{url},\"doctype\":{doctype},\"assets_above\":{assets_above},\n\
             \"views\":[{views}],\n\"files\":{{{files}}},\n\"documents\":[{documents}]}}\n"
        )
    }

    /// Keeps `bytes` as an asset, and gives its name.
    pub fn add_asset(&mut self, bytes: Vec<u8>, extension: &str) -> String {
        let name = format!("{}.{extension}", files::digest(&bytes));
        self.assets.insert(name.clone(), bytes);
        name
    }

    pub fn has_asset(&self, bytes: &[u8]) -> bool {
        self.assets.values().any(|asset| asset == bytes)
    }

    pub fn asset(&self, name: &str) -> &[u8] {
        self.assets.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn asset_names(&mut self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for node in self.documents.iter_mut().flatten() {
            for_each_value(node, &mut |value| names.extend(value[".asset"].as_str().map(String::from)));
        }
        for file in self.files.values() {
            names.extend(if let RecordedFile::Body { asset, .. } = file { Some(asset.clone()) } else { None });
        }
        for view in &self.views {
            if let Content::Screenshot(shot) = &view.content {
                names.extend(shot.box_assets.iter().chain([&shot.asset]).cloned());
            }
        }
        names
    }

    /// Whether it holds screenshots, and no documents.
    pub fn is_pixels(&self) -> bool {
        self.documents.is_empty()
    }

    pub fn has_width(&self, width: u32) -> bool {
        self.views.iter().any(|view| view.width == width)
    }

    pub fn describe_widths(&self) -> String {
        let widths: Vec<String> = self.views.iter().map(|view| view.width.to_string()).collect();
        format!("the page was recorded at {}", widths.join(", "))
    }

    /// The nodes that were recorded at the width nearest to `width`, with their assets put in.
    pub fn document(&self, width: u32) -> Value {
        let mut nodes = match self.views.iter().min_by_key(|view| view.width.abs_diff(width)).map(|view| &view.content)
        {
            Some(Content::Document(index)) => json!(self.documents.get(*index)),
            _ => Value::Null,
        };
        for_each_value(&mut nodes, &mut |value| {
            if let Some(name) = value[".asset"].as_str() {
                *value = String::from_utf8_lossy(self.asset(name)).into();
            }
        });
        nodes
    }

    /// The page itself is an empty document, which a script then fills.
    pub(super) fn answer(&self, request: &HttpRequest) -> Route {
        let send = |status, name: &str, value: &str, body: &[u8]| {
            let headers = [(name.into(), value.into()), ("access-control-allow-origin".into(), "*".into())];
            Route::Send(HttpResponse { status, headers: headers.into(), body: body.into() })
        };
        // A recording has the keys in place of URLs. An earlier release left those in stylesheets as they were.
        match self.files.get(request.url).or_else(|| self.files.get(&key_of(request.url))) {
            _ if request.kind == "Document" && request.url == self.url => {
                send(200, "content-type", "text/html;charset=utf-8", self.doctype.as_bytes())
            }
            Some(RecordedFile::Body { asset, content_type }) => {
                send(200, "content-type", content_type, self.asset(asset))
            }
            Some(RecordedFile::Redirect(target)) => send(302, "location", target, &[]),
            Some(RecordedFile::Missing) => Route::Refuse("was missing when the page was recorded".into()),
            None => Route::Refuse(NOT_RECORDED.into()),
        }
    }
}
