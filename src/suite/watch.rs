//! Waits for a change to anything that the last check depended on.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::state::State;
use super::{BASELINES, LOCK_FILE, SETTINGS_FILE, Suite, check, lock, paths};

/// How often the files are looked at. Polling works on every file system, shared and mounted ones too.
const TICK: Duration = Duration::from_millis(150);

/// The most files of the suite's folder that are watched when a server, a converter or a command hides what it reads.
const MOST_FILES: usize = 20_000;

/// Returns once a file has changed since `time`, when the last check began, and the changes have come to rest.
pub(crate) fn wait(folder: &Path, time: SystemTime) {
    let (known, is_open) = match Suite::open(folder) {
        Ok(suite) => inputs(&suite),
        Err(_) => (BTreeMap::from([(folder.join(SETTINGS_FILE), false)]), true),
    };
    let look = || {
        let tree = paths::files(folder).take(if is_open { MOST_FILES } else { 0 });
        let stamp = |path: &Path| {
            fs::metadata(path).ok().map(|about| (about.ino(), about.len(), about.ctime(), about.ctime_nsec()))
        };
        Vec::from_iter(known.keys().cloned().chain(tree).map(|path| (stamp(&path), path)))
    };
    let mut last = look();
    // What commands write into the folder during a check must not start the next one, so only known inputs count here.
    let mut has_changed = known
        .iter()
        .any(|(path, &was_there)| (path.is_file() || was_there && !path.exists()) && check::changed_since(path, time));
    loop {
        std::thread::sleep(TICK);
        let now = look();
        if has_changed && now == last {
            return;
        }
        has_changed |= now != last;
        last = now;
    }
}

/// The files that the check is known to read, each with whether a case found it there, and whether it reads others too.
fn inputs(suite: &Suite) -> (BTreeMap<PathBuf, bool>, bool) {
    let state = State::open(suite).ok();
    let own = [SETTINGS_FILE, LOCK_FILE, BASELINES].into_iter().flat_map(|name| paths::files(&suite.root.join(name)));
    let (mut known, mut read) = (Vec::from_iter(own), Vec::new());
    let mut is_open = !suite.settings.gates.is_empty();
    for pair in suite.visible() {
        let inputs =
            state.as_ref().and_then(|state| check::last_inputs(state, pair)).filter(|_| pair.candidate.is_some());
        is_open |= inputs.is_none() || !suite.settings.cases[pair.table].gates.is_empty();
        read.extend(inputs.into_iter().flatten());
        known.extend(pair.candidate.as_ref().and_then(|candidate| candidate.path()).map(PathBuf::from));
    }
    for table in &suite.settings.cases {
        known.extend(lock::matches(suite, &table.converter_files).iter().flat_map(|path| paths::files(path)));
    }
    (known.into_iter().map(|path| (path, false)).chain(read).collect(), is_open)
}
