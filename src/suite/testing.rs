//! Cases and suites for unit tests. Nothing here draws anything.

use std::path::PathBuf;

use fidelis_core::result::{Comparison, Verdict, View};
use fidelis_system::files;
use fidelis_system::paths::RealPath;

use super::gates::pixels;
use super::model::Suite;
use super::protection::locked_files;
use super::store::{Environment, Lock};
use crate::result::run::{Case, Gate, GateKind, Violation};

/// A view that fails with `score`.
pub(super) fn view(width: u32, score: f64) -> View {
    View { width, score: Some(score), verdict: Verdict::Fail, ..View::default() }
}

/// A case called `home` with these views and its pixel gate.
pub(super) fn case(views: Vec<View>) -> Case {
    let verdict = views.iter().map(|view| view.verdict).max().unwrap_or(Verdict::Fail);
    let comparison = Comparison { verdict, views, error: None, ..Comparison::unmeasured("") };
    Case { gates: vec![pixels::judge(&comparison)], ..Case::new("home", comparison) }
}

/// `case` with a failed CSS gate that has `count` violations.
pub(super) fn with_violations(mut case: Case, count: usize) -> Case {
    let violation = Violation { rule: "nudges".into(), file: "a.css".into(), line: None, message: String::new() };
    case.gates.push(Gate { violations: vec![violation; count], ..Gate::new(GateKind::Css, Verdict::Fail, "") });
    case
}

/// A temporary folder with a locked suite.
pub(super) struct SuiteFolder(tempfile::TempDir);

impl SuiteFolder {
    /// Each of `files` holds a minimal page or drawing, according to its extension.
    pub(super) fn locked(settings: &str, files: &[&str]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("fidelis.toml", settings);
        for name in files {
            folder
                .write(name, if name.ends_with(".svg") { "<svg xmlns='http://www.w3.org/2000/svg'/>" } else { "<p>" });
        }
        folder.lock();
        folder
    }

    pub(super) fn lock(&self) {
        self.lock_with(&[]);
    }

    /// Locks the suite with `assets` as the files that its references load.
    pub(super) fn lock_with(&self, assets: &[&str]) {
        let suite = self.open();
        let files = locked_files::current_with(&suite, assets.iter().map(|name| self.path(name)));
        Lock::new(Environment::default(), files, Default::default()).write(&suite.paths).unwrap();
    }

    pub(super) fn open(&self) -> Suite {
        Suite::open(self.0.path()).unwrap()
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.0.path().real().unwrap().join(name)
    }

    pub(super) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        files::write(&self.path(name), content).unwrap();
    }
}
