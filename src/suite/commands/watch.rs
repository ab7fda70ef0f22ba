//! `fidelis check --watch`: waits for a change to anything that the last check depended on.

use std::collections::BTreeMap;
use std::fs;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::suite::layout::{BASELINES, LOCK_FILE, SETTINGS_FILE, files_below, glob};
use crate::suite::model::Suite;
use crate::suite::run::cache::{CachedCase, changed_since};
use crate::suite::store::StateDir;

/// How often the files are polled: too fast to notice. Polling works on every file system, shared and mounted ones too.
const POLL_INTERVAL: Duration = Duration::from_millis(150);

/// When it is unknown what a server, a converter or a command reads, the suite's folder is watched, up to this many
/// files, which can still be polled within the interval.
const MAX_WATCHED_FILES: usize = 20_000;

/// Returns once a file has changed since `time`, when the last check began, and no more changes follow.
pub(crate) fn wait(folder: &Path, time: SystemTime) {
    let (known, has_unknown_inputs) = match Suite::open(folder) {
        Ok(suite) => inputs(&suite),
        Err(_) => (BTreeMap::from([(folder.join(SETTINGS_FILE), false)]), true),
    };
    let snapshot = || {
        let tree = files_below(folder).take(if has_unknown_inputs { MAX_WATCHED_FILES } else { 0 });
        let stamp = |path: &Path| {
            fs::metadata(path).ok().map(|file| (file.len(), fidelis_system::platform::change_time(&file)))
        };
        Vec::from_iter(known.keys().cloned().chain(tree).map(|path| (stamp(&path), path)))
    };
    let mut last = snapshot();
    // Only known inputs count here: what a command wrote during the check must not start the next one.
    let mut has_changed = known
        .iter()
        .any(|(path, &was_there)| (path.is_file() || was_there && !path.exists()) && changed_since(path, time));
    loop {
        std::thread::sleep(POLL_INTERVAL);
        let now = snapshot();
        if has_changed && now == last {
            return;
        }
        has_changed |= now != last;
        last = now;
    }
}

/// The files that the check is known to read, each with whether a case found it there, and whether it reads others too.
fn inputs(suite: &Suite) -> (BTreeMap<PathBuf, bool>, bool) {
    let state = StateDir::open(&suite.paths).ok();
    let own = [SETTINGS_FILE, LOCK_FILE, BASELINES].into_iter().flat_map(|name| files_below(&suite.root.join(name)));
    let (mut known, mut read) = (Vec::from_iter(own), Vec::new());
    let mut has_unknown_inputs = !suite.settings.gates.is_empty();
    for spec in suite.visible_cases() {
        let inputs = state
            .as_ref()
            .and_then(|state| CachedCase::load(state, &spec.name)?.inputs)
            .filter(|_| spec.candidate.is_some());
        has_unknown_inputs |= inputs.is_none() || !suite.table(spec).gates.is_empty();
        read.extend(inputs.into_iter().flatten().map(|(path, digest)| (path, !digest.is_empty())));
        known.extend(spec.candidate.as_ref().and_then(|candidate| candidate.path()).map(PathBuf::from));
    }
    for table in &suite.settings.cases {
        known.extend(glob::files(&table.converter_files, &suite.root));
    }
    (known.into_iter().map(|path| (path, false)).chain(read).collect(), has_unknown_inputs)
}
