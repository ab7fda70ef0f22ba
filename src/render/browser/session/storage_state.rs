//! The cookies and local storage of a signed-in visitor, from a file in Playwright's format.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::files;

#[derive(Default, Deserialize)]
pub(crate) struct StorageState {
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<Origin>,
}

/// Its fields are those of the protocol's `CookieParam` too.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Cookie {
    pub name: String,
    value: String,
    domain: String,
    #[serde(default = "root_path")]
    path: String,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    same_site: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
}

#[derive(Deserialize, Serialize)]
struct Item {
    name: String,
    value: String,
}

fn root_path() -> String {
    "/".into()
}

impl StorageState {
    pub(super) fn read(path: &Path) -> Result<Self> {
        // Serde's own message could quote a value, and the values are secrets.
        serde_json::from_str(&files::read_text(path)?).map_err(|error| {
            let cause = "this is not a storage state, which is JSON with `cookies` and `origins`; \
                save one with `npx playwright open --save-storage=FILE URL`";
            Error::input(format!("{}:{}", path.display(), error.line()), cause)
        })
    }

    /// Every value in it.
    pub(crate) fn values(&self) -> impl Iterator<Item = &String> {
        let items = self.origins.iter().flat_map(|origin| &origin.local_storage);
        self.cookies.iter().map(|cookie| &cookie.value).chain(items.map(|item| &item.value))
    }
}
