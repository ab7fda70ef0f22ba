//! The cookies and storage of a signed-in visitor, from a file in Playwright's format.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use fidelis_core::error::{Error, Result};
use fidelis_system::files;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Default, Deserialize)]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<Origin>,
}

/// Its fields are those of the protocol's `CookieParam` too.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    value: String,
    domain: String,
    #[serde(default = "root_path")]
    path: String,
    /// Seconds since 1970, or -1 for a cookie that lasts for the session.
    #[serde(default, skip_serializing)]
    expires: Option<f64>,
    #[serde(default)]
    http_only: bool,
    #[serde(default)]
    secure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    same_site: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
    /// The databases; see `scripts/storage.js`.
    #[serde(default, rename = "indexedDB")]
    indexed_db: Vec<Value>,
}

#[derive(Deserialize, Serialize)]
struct Item {
    name: String,
    value: String,
}

fn root_path() -> String {
    "/".into()
}

impl Cookie {
    pub(super) fn has_expired(&self) -> bool {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        self.expires.is_some_and(|expires| (0.0..now).contains(&expires))
    }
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
    pub fn values(&self) -> impl Iterator<Item = String> {
        let items = self.origins.iter().flat_map(|origin| &origin.local_storage).map(|item| item.value.clone());
        let databases = self.origins.iter().flat_map(|origin| &origin.indexed_db).map(Value::to_string);
        self.cookies.iter().map(|cookie| cookie.value.clone()).chain(items).chain(databases)
    }
}
