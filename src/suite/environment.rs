//! The browser and the fonts of this machine.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Suite;
use crate::files;
use crate::render::{RenderOptions, chromium, fonts};
use crate::result::{Problem, ProblemKind, Side};

/// How many changed fonts a warning names.
const MOST_FONTS: usize = 4;

/// What decides how things are drawn, besides the sources and the settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Environment {
    /// There is none on a machine without a browser.
    browser: Option<String>,
    /// A hash for each group of installed fonts.
    fonts: BTreeMap<String, String>,
}

impl Environment {
    pub(super) fn of(suite: &Suite) -> Self {
        let options = RenderOptions { browser: suite.browser.clone(), ..RenderOptions::default() };
        Self { browser: chromium::version(&options).ok(), fonts: fonts::installed() }
    }

    pub(super) fn digest(&self) -> String {
        files::digest(format!("{:?} {:?}", self.browser.as_deref().unwrap_or_default(), self.fonts))
    }

    /// A warning that names what differs from `locked`. The browser counts only if it drew something.
    pub(super) fn warning(&self, locked: &Self, uses_browser: bool) -> Option<Problem> {
        let mut changes = Vec::new();
        if uses_browser && self.browser != locked.browser {
            let name = |environment: &Self| environment.browser.clone().unwrap_or("none".into());
            changes.push(format!("the browser is {}, and the lock has {}", name(self), name(locked)));
        }
        let names: BTreeSet<&String> = self.fonts.keys().chain(locked.fonts.keys()).collect();
        let fonts: Vec<String> = names.into_iter().filter_map(|name| self.font_change(locked, name)).collect();
        if !fonts.is_empty() {
            let more = if fonts.len() > MOST_FONTS { ", ..." } else { "" };
            changes.push(format!(
                "the fonts differ from the lock's ({}{more})",
                fonts[..fonts.len().min(MOST_FONTS)].join(", ")
            ));
        }
        let advice = "live references were drawn here too, so the verdict stands; `fidelis lock` records the change";
        let message = format!("{}; {advice}", changes.join("; "));
        (!changes.is_empty()).then(|| Problem::warning(Side::Both, ProblemKind::Environment, message))
    }

    fn font_change(&self, locked: &Self, name: &str) -> Option<String> {
        match (locked.fonts.get(name), self.fonts.get(name)) {
            (None, _) => Some(format!("{name} is new")),
            (_, None) => Some(format!("{name} is gone")),
            (before, now) => (before != now).then(|| format!("{name} changed")),
        }
    }
}
