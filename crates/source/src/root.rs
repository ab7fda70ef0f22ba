//! The folder outside which a local page or drawing reads nothing.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use fidelis_core::error::{Error, Result};
use fidelis_system::files;
use fidelis_system::paths::{RealPath, normalize, working_folder};

use crate::RenderOptions;

/// Files that may link to others, and so are searched in turn.
const LINKING: &[&str] = &["css", "js", "mjs"];

/// How many of those are searched, and how far into each.
const MAX_SEARCHED: usize = 200;
const MAX_SEARCHED_BYTES: u64 = 4 << 20;

const OUTSIDE: &str = "lies outside the page's root; pass --root with a folder that holds both";

/// A page, and what it may read. All paths are canonical.
#[derive(Clone)]
pub struct Root {
    folder: PathBuf,
    base_path: PathBuf,
    page: PathBuf,
    hidden: Vec<PathBuf>,
    /// What the page links to above the root.
    beyond: Vec<PathBuf>,
}

impl Root {
    /// The options' root if it holds the page. Otherwise the nearest folder that holds the page and what its `text`
    /// links to by relative path, but none above its repository or the working folder.
    pub fn around(path: &Path, text: &str, options: &RenderOptions) -> Result<Self> {
        let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let home = parent.real().map_err(Error::read(path))?;
        let page = home.join(path.file_name().unwrap_or_default());
        let given = options.root.as_ref().map(|root| root.real().map_err(Error::read(root))).transpose()?;
        let given = given.filter(|root| page.starts_with(root));
        let ceiling = given.clone().unwrap_or_else(|| ceiling(&home));
        let (within, beyond): (Vec<_>, Vec<_>) =
            linked(&home, text, &ceiling).into_iter().partition(|file| file.starts_with(&ceiling));
        let nearest = home.ancestors().find(|folder| within.iter().all(|file| file.starts_with(folder)));
        let folder = given.unwrap_or_else(|| nearest.unwrap_or(&home).into());
        // A held-out page still needs the files beside it.
        let hidden = options.hidden.iter().filter_map(|path| path.real().ok()).filter(|path| !page.starts_with(path));
        Ok(Self { folder, base_path: options.base_path.clone(), hidden: hidden.collect(), page, beyond })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn page(&self) -> &Path {
        &self.page
    }

    /// The file that a path from the top of the site means.
    pub fn locate(&self, path: &Path) -> PathBuf {
        // Windows would look for `\\host\share` on the network.
        let path = PathBuf::from_iter(
            path.components().filter(|part| !matches!(part, Component::Prefix(_) | Component::RootDir)),
        );
        let path = path.strip_prefix(&self.base_path).unwrap_or(&path);
        let file = normalize(&self.folder.join(path));
        if file.exists() {
            return file;
        }
        // `/logo.png` may mean the page's own folder, and a browser makes `/logo.png` of a `../logo.png` above the top.
        let beside = self.page.parent().map(|home| normalize(&home.join(path))).filter(|beside| beside.exists());
        // A link that leaves the root and enters it again starts with the names of the root's own folders.
        let reentered = || {
            let mut files = self.folder.ancestors().skip(1).map(|above| normalize(&above.join(path)));
            files.find(|file| file.starts_with(&self.folder) && file.exists())
        };
        beside
            .or_else(|| self.beyond.iter().find(|above| above.ends_with(path)).cloned())
            .or_else(reentered)
            .unwrap_or(file)
    }

    /// The real place of a file that may be read, or the reason why not, to follow its name in a sentence.
    pub fn admit(&self, file: &Path) -> Result<PathBuf, &'static str> {
        self.check(&normalize(file))?;
        let real = file.real().ok().filter(|real| real.is_file()).ok_or("is missing")?;
        self.check(&real).map(|()| real)
    }

    fn check(&self, file: &Path) -> Result<(), &'static str> {
        if !file.starts_with(&self.folder) {
            return Err(OUTSIDE);
        }
        // The folders that the page itself lies in may have any name.
        let shared = file.components().zip(self.page.components()).take_while(|(one, other)| one == other).count();
        let is_dotted =
            file.components().skip(shared).any(|part| part.as_os_str().as_encoded_bytes().starts_with(b"."));
        match is_dotted || self.hidden.iter().any(|hidden| file.starts_with(hidden)) {
            true => Err("is hidden, and never served"),
            false => Ok(()),
        }
    }
}

/// The highest folder that may become the root of a page in `home`.
fn ceiling(home: &Path) -> PathBuf {
    let working = working_folder();
    // These hold everybody's files.
    let shared = [std::env::home_dir(), Some(std::env::temp_dir())].map(|folder| folder?.real().ok());
    let is_too_high = |folder: &Path| {
        folder != working
            && (working.starts_with(folder) || shared.iter().flatten().any(|shared| shared.starts_with(folder)))
    };
    let is_top =
        |folder: &&Path| *folder == working || folder.join(".git").exists() || folder.parent().is_none_or(is_too_high);
    home.ancestors().find(is_top).unwrap_or(home).into()
}

/// The files that a page names by a relative path that climbs, itself or through its stylesheets and scripts.
fn linked(home: &Path, text: &str, ceiling: &Path) -> BTreeSet<PathBuf> {
    // A link to another page is not followed by a capture, unless it may be a frame or a base.
    let embeds = ["<iframe", "<frame", "<base"].iter().any(|tag| text.contains(tag));
    let (mut found, mut searched) = (BTreeSet::new(), 0);
    let mut queue = vec![(home.to_path_buf(), text.to_owned())];
    while let Some((base, text)) = queue.pop() {
        let links: BTreeSet<String> = links(&text).collect();
        // A script's paths are taken from the page's folder, but its imports from its own.
        let files = links.iter().filter_map(|link| {
            [&base, home].map(|base| normalize(&base.join(link))).into_iter().find(|file| file.exists())
        });
        for file in files.filter(|file| embeds || file.is_file() && !has_extension(file, &["html", "htm"])) {
            let is_searched = has_extension(&file, LINKING) && file.starts_with(ceiling) && searched < MAX_SEARCHED;
            if found.insert(file.clone()) && is_searched {
                searched += 1;
                let bytes = files::head(&file, MAX_SEARCHED_BYTES).unwrap_or_default();
                queue.push((file.parent().unwrap_or(home).into(), files::text(&bytes)));
            }
        }
    }
    found
}

/// Whatever in HTML, CSS or JavaScript could be a relative path that climbs or leads to more links.
pub fn links(text: &str) -> impl Iterator<Item = String> {
    const LONGEST: usize = 1024;
    let quoted = text
        .split(['"', '\'', '`', '(', ')', '<', '>', '\n'])
        .filter(|piece| piece.contains("../") || piece.contains(".css") || piece.contains("js"));
    let words = quoted.flat_map(|piece| piece.split([' ', '\t', ',', '=']).chain([piece.trim()]));
    let paths = words
        .filter_map(|word| word.split(['?', '#']).next())
        .filter(|path| path.len() < LONGEST && !path.starts_with(['/', '\\']) && !path.contains(':'));
    paths.filter(|path| path.contains("../") || has_extension(Path::new(path), LINKING)).map(unescape)
}

/// A path from a URL, without its percent escapes.
pub fn unescape(link: &str) -> String {
    percent_encoding::percent_decode_str(link).decode_utf8_lossy().into_owned()
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}
