//! Records a page that is open in another program's browser, such as Playwright's, and gives a recording to that program
//! to draw. `scripts/guest.js` is the part that runs there.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use fidelis_core::error::{Error, Result};
use fidelis_core::picture::Picture;
use fidelis_core::result::Rect;
use serde::Deserialize;
use serde_json::{Value, json};

use super::recorder::{Recorder, Serialized};
use crate::net::HttpResponse;
use crate::net::recording::{RecordedFile, Recording};

/// A page as the other program has read it.
#[derive(Deserialize)]
pub struct GuestPage {
    document: Serialized,
    width: u32,
    /// Its stylesheets, pictures and fonts, by URL. One that did not load has no content.
    files: BTreeMap<String, Option<GuestFile>>,
    /// The values of its cookies.
    cookies: Vec<String>,
    /// A PNG in base 64, in CSS pixels, and the area of the page that it shows.
    screenshot: String,
    area: Rect,
}

#[derive(Deserialize)]
struct GuestFile {
    #[serde(rename = "type")]
    content_type: String,
    base64: String,
}

impl GuestPage {
    pub fn into_recording(self) -> Result<Recording> {
        let decode = |name: &str, text: &str| BASE64_STANDARD.decode(text).map_err(|cause| Error::input(name, cause));
        let mut recorder = Recorder::default();
        self.cookies.iter().for_each(|value| recorder.secrets.add(value));
        let screenshot = Picture::decode(&decode("the screenshot", &self.screenshot)?, "the screenshot")?;
        recorder.add_document(self.width, self.document, &screenshot, self.area, 1.0);
        for (url, file) in self.files {
            let response = file.map(|GuestFile { content_type, base64 }| {
                let headers = [("content-type".into(), content_type)].into();
                decode(&url, &base64).map(|body| HttpResponse { status: 200, headers, body })
            });
            recorder.responses.insert(url, response.transpose()?);
        }
        Ok(recorder.finish(""))
    }
}

/// All that is needed to draw a recording at a width. Its files are listed by the keys of their URLs.
pub fn for_guest(recording: &Recording, width: u32) -> Value {
    let files = recording.files.iter().filter_map(|(key, file)| {
        let RecordedFile::Body { asset, content_type } = file else { return None };
        Some((key, json!({ "type": content_type, "base64": BASE64_STANDARD.encode(recording.asset(asset)) })))
    });
    let (files, nodes): (BTreeMap<_, _>, _) = (files.collect(), recording.document(width));
    json!({ "url": recording.url, "doctype": recording.doctype, "nodes": nodes, "files": files })
}
