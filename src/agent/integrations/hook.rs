//! A Stop hook: it sends an agent back to work while the check fails, a bounded number of times.

use std::fs;
use std::path::{Path, PathBuf};

use fidelis_engine::RenderContext;
use fidelis_system::files;
use fidelis_system::paths::RealPath;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agent::served_check::{self, Address};
use crate::report;
use crate::suite::DISPUTE_FILE;

/// What an agent tells its hook. Claude Code, Codex and Gemini CLI agree on these fields.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    session_id: String,
    hook_event_name: String,
    /// Whether the agent is at work only because a hook sent it back.
    stop_hook_active: bool,
}

/// How often one session has been sent back. It is only a cache: losing it restarts the count.
#[derive(Default, Serialize, Deserialize)]
struct BlockCount {
    blocks: u32,
    was_active: bool,
}

/// The answer to the event in `input`, for the suite at `folder`. It never fails, because agents take a hook's exit
/// code 2 to mean "keep working", and would do so for ever.
pub(crate) fn answer(folder: Option<&Path>, input: &[u8], max_blocks: u32) -> Value {
    let event: Event = serde_json::from_str(&files::text(input)).unwrap_or_default();
    // An agent runs its hooks in whichever folder its last command left it.
    let here = std::env::current_dir().unwrap_or_default();
    let nearest = || here.ancestors().find(|folder| folder.join("fidelis.toml").exists());
    let folder = folder.or_else(|| nearest().filter(|_| Address::of_this_process(None).is_none()));
    let suite = folder.unwrap_or(Path::new("."));
    let path = count_path(suite, &event.session_id);
    let objection = match served_check::check(folder, &RenderContext::default(), Vec::new(), &|_, _| ()) {
        Ok(run) if run.passed() => {
            let _ = fs::remove_file(&path);
            return json!({});
        }
        Ok(run) => report::run::brief(&run).join("\n"),
        Err(error) => format!("ERROR: {}", fidelis_core::text::plain_lines(error)),
    };
    let release = |why: &str| {
        let verdict = objection.lines().last().unwrap_or_default();
        json!({ "systemMessage": format!("fidelis let the agent stop although the check does not pass: {why}. {verdict}") })
    };
    if here.ancestors().chain([suite]).any(|folder| folder.join(DISPUTE_FILE).is_file()) {
        return release(&format!("{DISPUTE_FILE} disputes it"));
    }
    let earlier: BlockCount =
        files::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    // The user has sent a new request since the last call, so the count starts again.
    let is_new_request = earlier.was_active && !event.stop_hook_active;
    let blocks = if is_new_request { 1 } else { earlier.blocks.saturating_add(1) };
    if let Err(error) =
        files::write(&path, json!(BlockCount { blocks, was_active: event.stop_hook_active }).to_string())
    {
        return release(&error.to_string());
    }
    if blocks > max_blocks {
        return release(&format!("it was sent back {}", fidelis_core::text::count(max_blocks as usize, "time")));
    }
    let decision = if event.hook_event_name == "AfterAgent" { "deny" } else { "block" };
    let advice =
        format!("Go on until it passes. If you are sure that it is wrong, say why in {DISPUTE_FILE} and stop.");
    json!({ "decision": decision, "reason": format!("You are not done: the check does not pass.\n\n{objection}\n\n{advice}") })
}

fn count_path(suite: &Path, session: &str) -> PathBuf {
    let key = format!("{}\n{session}", suite.real().unwrap_or_default().display());
    fidelis_system::paths::cache_folder().join("hook").join(files::digest(key))
}
