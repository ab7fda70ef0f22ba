//! Copies of a workspace, stored by content, so that a round costs only the files that it changed. Git plays no part.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_system::paths::RealPath;
use fidelis_system::platform::{self, symlink};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};

use super::paths::REQUESTS;

/// Folders that snapshots leave out: version control, and what a package manager or compiler can make again.
const LEFT_OUT: [&str; 7] = [".git", ".hg", ".jj", ".svn", "node_modules", "__pycache__", REQUESTS];
/// A folder with one of these files is left out too: it is a cache like Cargo's `target`, or a Python environment.
const MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
/// A name need not be UTF-8, so it is stored percent-encoded.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// A workspace at one moment: each entry by its path, a folder before what it holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    entries: BTreeMap<String, StoredFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredFile {
    Folder,
    File { hash: String, mode: u32 },
    Link(String),
}

/// A folder to take snapshots of.
#[derive(Clone, Debug)]
pub(crate) struct Workspace {
    pub root: PathBuf,
    /// Paths inside the workspace that belong to the suite, and so to no snapshot.
    pub suite_paths: Vec<PathBuf>,
    /// The folder that keeps each file's content under its hash.
    pub contents: PathBuf,
}

impl Workspace {
    /// Takes a snapshot, and stores every content that is new.
    pub(crate) fn capture(&self) -> Result<Snapshot> {
        fs::create_dir_all(&self.contents).map_err(Error::write(&self.contents))?;
        self.snapshot(|path| {
            let hash = hash(path)?;
            if self.contents.join(&hash).exists() { Ok(hash) } else { self.store(path) }
        })
    }

    /// Takes a snapshot without storing contents. It can be compared, but not restored.
    pub(crate) fn fingerprint(&self) -> Result<Snapshot> {
        self.snapshot(hash)
    }

    /// Changes the folder from `present` to `wanted`. What snapshots leave out is not touched.
    pub(crate) fn restore(&self, present: &Snapshot, wanted: &Snapshot) -> Result<()> {
        self.verify(wanted)?;
        for (name, entry) in present.differing(wanted).rev() {
            let path = self.root.join(decode(name));
            match entry {
                // A folder stays if it holds something that snapshots leave out.
                StoredFile::Folder => drop(fs::remove_dir(path)),
                _ => fs::remove_file(&path).map_err(Error::write(&path))?,
            }
        }
        for (name, entry) in wanted.differing(present) {
            let path = self.root.join(decode(name));
            self.create(&path, entry).map_err(Error::write(&path))?;
        }
        Ok(())
    }

    /// A copy of `snapshot` in the empty folder `root`, with a link to each folder that snapshots leave out.
    pub(crate) fn copy(&self, snapshot: &Snapshot, root: &Path) -> Result<Self> {
        let mut copy = Self { root: root.into(), suite_paths: Vec::new(), contents: self.contents.clone() };
        copy.restore(&Snapshot::default(), snapshot)?;
        for folder in self.list()?.1 {
            let link = root.join(folder.strip_prefix(&self.root).unwrap_or(&folder));
            symlink(&folder, &link).map_err(Error::write(&link))?;
            copy.suite_paths.push(link);
        }
        Ok(copy)
    }

    /// Every symbolic link in the workspace, with its target.
    pub(crate) fn links(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let links = self.list()?.0.into_iter().filter(|(_, about)| about.is_symlink());
        Ok(links.filter_map(|(link, _)| link.real().ok().map(|target| (link, target))).collect())
    }

    /// The entries that a snapshot holds, and the folders that it leaves out.
    #[expect(clippy::type_complexity)]
    fn list(&self) -> Result<(Vec<(PathBuf, fs::Metadata)>, Vec<PathBuf>)> {
        let (mut kept, mut left_out, mut folders) = (Vec::new(), Vec::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(&folder).map_err(Error::read(&folder))?.flatten() {
                let path = entry.path();
                // The builder may still be running, and may have removed the entry.
                let Ok(about) = entry.metadata() else { continue };
                let is_marked = || about.is_dir() && MARKERS.iter().any(|marker| path.join(marker).exists());
                if self.suite_paths.contains(&path) {
                } else if LEFT_OUT.iter().any(|name| entry.file_name() == *name) || is_marked() {
                    left_out.push(path);
                } else {
                    folders.extend(about.is_dir().then(|| path.clone()));
                    kept.push((path, about));
                }
            }
        }
        Ok((kept, left_out))
    }

    fn snapshot(&self, content: impl Fn(&Path) -> Result<String>) -> Result<Snapshot> {
        let mut entries = BTreeMap::new();
        for (path, about) in self.list()?.0 {
            let entry = match about.file_type() {
                kind if kind.is_dir() => StoredFile::Folder,
                kind if kind.is_symlink() => StoredFile::Link(encode(&path.read_link().map_err(Error::read(&path))?)),
                kind if kind.is_file() => StoredFile::File { hash: content(&path)?, mode: platform::mode(&about) },
                // Pipes and sockets hold nothing.
                _ => continue,
            };
            entries.insert(encode(path.strip_prefix(&self.root).unwrap_or(&path)), entry);
        }
        Ok(Snapshot { entries })
    }

    /// Stores a file under its hash. The copy is hashed, because the original may change meanwhile.
    fn store(&self, path: &Path) -> Result<String> {
        let mut draft = tempfile::NamedTempFile::new_in(&self.contents).map_err(Error::write(&self.contents))?;
        io::copy(&mut File::open(path).map_err(Error::read(path))?, &mut draft)
            .map_err(Error::write(&self.contents))?;
        let hash = hash(draft.path())?;
        draft.persist(self.contents.join(&hash)).map_err(|failure| Error::write(&self.contents)(failure.error))?;
        Ok(hash)
    }

    /// Checks a snapshot before restoring it, so that a damaged one removes nothing.
    fn verify(&self, snapshot: &Snapshot) -> Result<()> {
        for (name, entry) in &snapshot.entries {
            let is_inside = decode(name).components().all(|part| matches!(part, Component::Normal(_)));
            let parent = name.rsplit_once('/').map(|(parent, _)| snapshot.entries.get(parent));
            let is_whole = match entry {
                StoredFile::File { hash: kept, .. } => {
                    hash(&self.contents.join(kept)).is_ok_and(|found| found == *kept)
                }
                _ => true,
            };
            if !is_inside || !is_whole || parent.is_some_and(|parent| parent != Some(&StoredFile::Folder)) {
                let cause = format!("the kept copy of {name} is damaged, so nothing was changed; try another round");
                return Err(Error::input(self.contents.display(), cause));
            }
        }
        Ok(())
    }

    fn create(&self, path: &Path, entry: &StoredFile) -> io::Result<()> {
        match entry {
            StoredFile::Folder => fs::create_dir_all(path),
            StoredFile::Link(target) => symlink(&decode(target), path),
            StoredFile::File { hash, mode } => {
                let mut file = File::create_new(path)?;
                io::copy(&mut File::open(self.contents.join(hash))?, &mut file)?;
                platform::set_mode(path, *mode)
            }
        }
    }
}

impl Snapshot {
    /// A path that is not the same in both.
    pub(crate) fn first_change(&self, other: &Self) -> Option<PathBuf> {
        self.differing(other).chain(other.differing(self)).next().map(|(name, _)| decode(name))
    }

    fn differing<'a>(&'a self, other: &'a Self) -> impl DoubleEndedIterator<Item = (&'a String, &'a StoredFile)> {
        self.entries.iter().filter(|(name, entry)| other.entries.get(*name) != Some(entry))
    }
}

fn hash(path: &Path) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    File::open(path).and_then(|file| hasher.update_reader(file)).map_err(Error::read(path))?;
    Ok(hasher.finalize().to_hex().to_string())
}

fn encode(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    let bytes =
        Vec::from_iter(bytes.map(|&byte| if char::from(byte) == std::path::MAIN_SEPARATOR { b'/' } else { byte }));
    percent_encode(&bytes, ESCAPED).to_string()
}

fn decode(name: &str) -> PathBuf {
    platform::path_from_bytes(percent_decode_str(name).collect())
}

#[cfg(test)]
mod tests {
    use fidelis_system::files;

    use super::*;

    fn workspace(scratch: &Path) -> Workspace {
        let root = scratch.join("site");
        fs::create_dir(&root).unwrap();
        Workspace { suite_paths: vec![root.join("suite")], root, contents: scratch.join("contents") }
    }

    /// Turns a few names into files, folders, links or nothing.
    fn shuffle(root: &Path, random: &mut fastrand::Rng) {
        for _ in 0..6 {
            let names = ["a", "a/b", "a/b/c", "a.b", "100%41 \n.css", "é"];
            let path = root.join(names[random.usize(..names.len())]);
            if path.ancestors().skip(1).take_while(|above| *above != root).any(Path::is_symlink) {
                continue;
            }
            let _ = fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path));
            let _ = match random.u8(..5) {
                0 => fs::create_dir_all(&path),
                1 => symlink("../outside".as_ref(), &path),
                2 => Ok(()),
                _ => fs::write(&path, [random.u8(..3)])
                    .and_then(|()| platform::set_mode(&path, 0o644 | random.u32(..2) << 6)),
            };
        }
    }

    #[test]
    fn any_snapshot_comes_back_from_any_other_and_nothing_else_is_touched() {
        let scratch = tempfile::tempdir().unwrap();
        let workspace = workspace(scratch.path());
        let untouched = ["outside/b", "site/.git/index", "site/suite/lock", "site/target/CACHEDIR.TAG"];
        untouched.iter().for_each(|name| files::write(&scratch.path().join(name), "mine").unwrap());
        let (mut random, mut kept) = (fastrand::Rng::with_seed(7), vec![workspace.capture().unwrap()]);
        for _ in 0..60 {
            shuffle(&workspace.root, &mut random);
            kept.push(workspace.capture().unwrap());
            let wanted = &kept[random.usize(..kept.len())];
            workspace.restore(&kept[kept.len() - 1], wanted).unwrap();
            assert_eq!(workspace.fingerprint().unwrap(), *wanted);
        }
        untouched.iter().for_each(|name| assert_eq!(fs::read(scratch.path().join(name)).unwrap(), b"mine"));
    }

    #[test]
    fn a_damaged_snapshot_changes_nothing() {
        let scratch = tempfile::tempdir().unwrap();
        let workspace = workspace(scratch.path());
        files::write(&workspace.root.join("page"), "work").unwrap();
        let present = workspace.capture().unwrap();
        for entries in [
            r#"{"page": {"file": {"hash": "lost", "mode": 420}}}"#,
            r#"{"..": "folder", "../out": "folder"}"#,
            r#"{"up": {"link": ".."}, "up/out": "folder"}"#,
        ] {
            let wanted = Snapshot { entries: serde_json::from_str(entries).unwrap() };
            assert!(workspace.restore(&present, &wanted).is_err());
            assert_eq!(workspace.fingerprint().unwrap(), present);
        }
    }
}
