//! A Stop hook: it sends an agent back to work while the check fails, a bounded number of times.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::channel;
use crate::render::Studio;
use crate::suite::DISPUTE_FILE;
use crate::{files, report};

/// What an agent tells its hook. Claude Code, Codex and Gemini CLI agree on these fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    session_id: String,
    hook_event_name: String,
    /// Whether the agent is at work only because a hook sent it back.
    stop_hook_active: bool,
}

/// What is remembered of one session between calls. It is a cache: losing it only starts the count anew.
#[derive(Default, Serialize, Deserialize)]
struct Tally {
    blocks: u32,
    was_active: bool,
}

/// The answer to the event in `input`, for the suite at `folder`. It never fails: to an agent a hook's exit code 2
/// means "go on", and that would know no bound.
pub(crate) fn answer(folder: Option<&Path>, input: &[u8], max_blocks: u32) -> Value {
    let event: Event = serde_json::from_str(&files::text(input)).unwrap_or_default();
    let suite = folder.unwrap_or(Path::new("."));
    let path = tally_path(suite, &event.session_id);
    let objection = match channel::check(folder, &Studio::default(), Vec::new()) {
        Ok(run) if run.passed() => {
            let _ = fs::remove_file(&path);
            return json!({});
        }
        Ok(run) => report::run::brief(&run).join("\n"),
        Err(error) => format!("ERROR: {}", report::text::plain_lines(error)),
    };
    let release = |why: &str| {
        let verdict = objection.lines().last().unwrap_or_default();
        json!({ "systemMessage": format!("fidelis let the agent stop although the check does not pass: {why}. {verdict}") })
    };
    if [Path::new("."), suite].iter().any(|folder| folder.join(DISPUTE_FILE).is_file()) {
        return release(&format!("{DISPUTE_FILE} disputes it"));
    }
    let earlier: Tally =
        files::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    // The user has spoken since, and each of their requests gets the whole bound.
    let is_new_request = earlier.was_active && !event.stop_hook_active;
    let blocks = if is_new_request { 1 } else { earlier.blocks.saturating_add(1) };
    if let Err(error) = files::write(&path, json!(Tally { blocks, was_active: event.stop_hook_active }).to_string()) {
        return release(&error.to_string());
    }
    if blocks > max_blocks {
        return release(&format!("it was sent back {}", report::text::count(max_blocks as usize, "time")));
    }
    let decision = if event.hook_event_name == "AfterAgent" { "deny" } else { "block" };
    let advice =
        format!("Go on until it passes. If you are sure that it is wrong, say why in {DISPUTE_FILE} and stop.");
    json!({ "decision": decision, "reason": format!("You are not done: the check does not pass.\n\n{objection}\n\n{advice}") })
}

fn tally_path(suite: &Path, session: &str) -> PathBuf {
    let key = format!("{}\n{session}", suite.canonicalize().unwrap_or_default().display());
    dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("fidelis/hook").join(files::digest(key))
}
