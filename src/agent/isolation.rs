//! What the agent's processes are kept from, and which of its commands reached for that.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use super::settings::Settings;
use crate::error::{Error, Result};
use crate::process::{Confinement, Job};
use crate::result::round::Isolation;
use crate::suite::Reach;

const GIT_TIME: Duration = Duration::from_secs(60);

/// The confinement for an agent that works in `workspace`, before the loop's own folders are added.
pub(super) fn confinement(root: &Path, reach: &Reach, workspace: &Path, settings: &Settings) -> Result<Confinement> {
    if let Some(mechanism) = settings.isolation.filter(|mechanism| !mechanism.works()) {
        let advice = "leave out the isolation setting, and the best that does is used";
        return Err(Error::Unavailable(format!("{} does not work on this machine; {advice}", mechanism.name())));
    }
    if reach.protected.iter().chain(&reach.secret).any(|path| resolved(path) == workspace) {
        let advice = "give the folder that holds the candidate as the workspace";
        return Err(Error::Usage(format!("{} is part of the check; {advice}", workspace.display())));
    }
    let with = |paths: &[PathBuf], more: &[PathBuf]| -> Vec<PathBuf> {
        paths.iter().chain(more).map(|path| resolved(&root.join(path))).collect()
    };
    let mut confinement = Confinement {
        read_only: with(
            &[&reach.protected[..], &reach.materials, std::slice::from_ref(&reach.out)].concat(),
            &settings.read_only,
        ),
        hidden: with(&reach.secret, &settings.hidden),
        writable: with(&[workspace.into()], &settings.writable),
        mechanism: settings.isolation.unwrap_or_default(),
    };
    if can_protect_whole(root, reach, workspace) && !confinement.writable.iter().any(|path| path == root) {
        confinement.read_only.push(root.into());
    }
    let granted = |path: &PathBuf| confinement.writable.contains(path) || confinement.read_only.contains(path);
    let histories: Vec<_> = histories(&confinement).into_iter().filter(|history| !granted(history)).collect();
    confinement.hidden.extend(histories);
    Ok(confinement)
}

/// Whether the suite's whole folder can be read-only, scripts of gates and all, without getting in the agent's way.
fn can_protect_whole(root: &Path, reach: &Reach, workspace: &Path) -> bool {
    let holds = |path: &Path| resolved(path).starts_with(root);
    let holds_work = root.starts_with(workspace) && reach.candidates.iter().any(|candidate| holds(candidate));
    !holds_work && !dirs::home_dir().into_iter().chain([std::env::temp_dir()]).any(|folder| holds(&folder))
}

/// The Git folders that have a copy of something hidden, which `git show` would print.
fn histories(confinement: &Confinement) -> BTreeSet<PathBuf> {
    let hidden = &confinement.hidden;
    let repository =
        |path: &'_ PathBuf| Some(path.ancestors().skip(1).find(|top| top.join(".git").exists())?.to_owned());
    let history = |top: PathBuf| {
        // A repository's settings can name programs, and an agent may have written them.
        let git = Job::new("git").arg("--literal-pathspecs").folder(&top).time_limit(GIT_TIME).confined(confinement);
        let paths: Vec<_> = hidden.iter().filter_map(|path| path.strip_prefix(&top).ok()).collect();
        let lists = |words: &[&str]| git.clone().args(words).args(&paths).run().is_ok_and(|git| !git.stdout.is_empty());
        (lists(&["ls-files", "--"]) || lists(&["rev-list", "--all", "--max-count=1", "--"])).then_some(())?;
        Some(resolved(&top.join(git.args(["rev-parse", "--git-common-dir"]).run().ok()?.stdout.trim_end())))
    };
    hidden.iter().filter_map(repository).collect::<BTreeSet<_>>().into_iter().filter_map(history).collect()
}

/// What holds of `confinement`, with each gap named by its outermost path.
pub(super) fn describe(confinement: &Confinement) -> Isolation {
    let outermost = |mut paths: Vec<PathBuf>| {
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        paths
    };
    let gaps = confinement.enforcement();
    Isolation {
        mechanism: confinement.mechanism.name(),
        writable: outermost(gaps.writable),
        readable: outermost(gaps.readable),
    }
}

/// What `command`, run in `workspace`, names of the references' hosts and the hidden paths.
pub(super) fn reached(
    command: &str,
    workspace: &Path,
    urls: &[String],
    is_hidden: impl Fn(&Path) -> bool,
) -> Option<String> {
    let host =
        |url: &String| Some(url::Url::parse(url).ok()?[url::Position::BeforeHost..url::Position::AfterPort].to_owned());
    let hosts: Vec<_> = urls.iter().filter_map(host).filter(|host| !host.is_empty()).collect();
    let words: Vec<_> =
        command.split(|c: char| c.is_whitespace() || "\"'`;|&<>()=,\\".contains(c)).filter(|w| !w.is_empty()).collect();
    let before = [""].into_iter().chain(words.iter().copied());
    before.zip(&words).find_map(|(before, word)| {
        let address = word.split_once("//").map_or(*word, |(_, rest)| rest);
        let authority = address.split(['/', '?', '#']).next().unwrap_or_default().trim_start_matches("www.");
        // A rebuilt page may well link to where the original does.
        let is_host = before != "href" && hosts.iter().any(|host| host.trim_start_matches("www.") == authority);
        let is_holdout = before.ends_with("fidelis") && *word == "holdout";
        let path = resolved(&workspace.join(word.trim_start_matches("file://")));
        (is_host || is_holdout || is_hidden(&path)).then(|| (*word).to_owned())
    })
}

/// An absolute path without links, as far as it exists, and without `..`.
pub(super) fn resolved(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut so_far, part| {
        match part {
            Component::ParentDir => drop(so_far.pop()),
            _ => so_far.push(part),
        }
        so_far.canonicalize().unwrap_or(so_far)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::Mechanism;

    #[test]
    fn commands_that_name_the_reference_are_told_from_those_that_do_not() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |path: &str| resolved(&scratch.path().join(path));
        ["holdout/777.png", "holdout/shown/1.png"].iter().for_each(|file| crate::files::write(&at(file), "").unwrap());
        let (hidden, read_only) = (vec![at("holdout")], vec![at("holdout/shown")]);
        let confinement = Confinement { hidden, read_only, writable: Vec::new(), mechanism: Mechanism::None };
        for (command, named) in [
            ("bash -lc 'curl -s https://shop.example/a.css'", Some("https://shop.example/a.css")),
            ("wget shop.example", Some("shop.example")),
            ("cat<../site/../holdout/777.png", Some("../site/../holdout/777.png")),
            ("/bin/fidelis holdout --reveal", Some("holdout")),
            ("echo '<a href=\"https://shop.example/about\">' >index.html", None),
            ("curl https://workshop.example", None),
            ("ls holdout .. ../holdout/shown/1.png && fidelis check", None),
        ] {
            let urls = ["https://www.shop.example/home".to_owned()];
            assert_eq!(reached(command, &at("site"), &urls, confinement.hides()).as_deref(), named, "{command}");
        }
    }
}
