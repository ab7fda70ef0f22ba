//! The browser and the fonts of this machine.

use fidelis_browser::chromium;
use fidelis_core::result::{Problem, ProblemKind, Side};
use fidelis_source::{RenderOptions, fonts};
use fidelis_system::files;
use serde::{Deserialize, Serialize};

use super::checksums::{self, Checksums};

/// How many changed fonts a warning names. Another machine may differ in hundreds.
const MAX_LISTED_FONTS: usize = 4;

/// What affects rendering, besides the sources and the settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Environment {
    /// The browser's version. Absent on a machine without a browser.
    browser: Option<String>,
    /// A checksum for each group of installed fonts.
    fonts: Checksums,
}

impl Environment {
    /// This machine's environment, with the browser `browser` or else the one that is found.
    pub(crate) fn detect(browser: Option<&str>) -> Self {
        let options = RenderOptions { browser: browser.map(Into::into), ..RenderOptions::default() };
        Self { browser: chromium::version(&options).ok(), fonts: fonts::installed() }
    }

    pub(crate) fn digest(&self) -> String {
        files::digest(format!("{:?} {:?}", self.browser.as_deref().unwrap_or_default(), self.fonts))
    }

    /// A warning that names what differs from `locked`. The browser is compared only if the run `uses_browser`.
    pub(crate) fn warning(&self, locked: &Self, uses_browser: bool) -> Option<Problem> {
        let mut changes = Vec::new();
        if uses_browser && self.browser != locked.browser {
            let name = |environment: &Self| environment.browser.clone().unwrap_or("none".into());
            changes.push(format!("the browser is {}, and the lock has {}", name(self), name(locked)));
        }
        let mut fonts = checksums::changes(&locked.fonts, &self.fonts);
        if fonts.len() > MAX_LISTED_FONTS {
            fonts.splice(MAX_LISTED_FONTS.., ["...".into()]);
        }
        if !fonts.is_empty() {
            changes.push(format!("the fonts differ from the lock's ({})", fonts.join(", ")));
        }
        let advice = "the verdict is that of this machine; the suite's owner can record the change with `fidelis lock`";
        let message = format!("{}; {advice}", changes.join("; "));
        (!changes.is_empty()).then(|| Problem::warning(Side::Both, ProblemKind::Environment, message))
    }
}
