//! Sends a step to a tab as the events of a real mouse, finger or keyboard.

use fidelis_source::step::{Action, Key, Step};
use serde::Deserialize;
use serde_json::json;

use super::tab::Tab;
use crate::chromium::BrowserResult;

/// A place in the viewport, in CSS pixels.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Point {
    x: f64,
    y: f64,
}

/// What is left to do once `prepare` in `scripts/steps.js` has brought a step's element into view.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Prepared {
    /// Why the step cannot be taken. It completes a sentence that starts with the element.
    pub failure: Option<String>,
    pub point: Option<Point>,
    /// Whether the text is to be typed into the focused field.
    #[serde(default)]
    wants_text: bool,
    #[serde(default)]
    pub is_password: bool,
}

pub(super) fn send(tab: &mut Tab, step: &Step, text: &str, prepared: &Prepared, has_touch: bool) -> BrowserResult<()> {
    match (step.action, prepared.point, &step.key) {
        (Action::Click, Some(point), _) if has_touch => tap(tab, point),
        (Action::Click, Some(point), _) => click(tab, point),
        (Action::Hover, Some(point), _) => move_mouse(tab, point),
        (Action::Fill, ..) if prepared.wants_text => tab.call("Input.insertText", json!({ "text": text })).map(drop),
        (_, _, Some(key)) => press(tab, key),
        _ => Ok(()),
    }
}

pub(super) fn move_mouse(tab: &mut Tab, Point { x, y }: Point) -> BrowserResult<()> {
    tab.call("Input.dispatchMouseEvent", json!({ "type": "mouseMoved", "x": x, "y": y })).map(drop)
}

fn click(tab: &mut Tab, point @ Point { x, y }: Point) -> BrowserResult<()> {
    move_mouse(tab, point)?;
    for (kind, buttons) in [("mousePressed", 1), ("mouseReleased", 0)] {
        let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "buttons": buttons, "clickCount": 1 });
        tab.call("Input.dispatchMouseEvent", event)?;
    }
    Ok(())
}

/// Both events are sent at once. On a busy machine, waiting for the first would turn the tap into a long press.
fn tap(tab: &mut Tab, Point { x, y }: Point) -> BrowserResult<()> {
    tab.post("Input.dispatchTouchEvent", json!({ "type": "touchStart", "touchPoints": [{ "x": x, "y": y }] }));
    tab.call("Input.dispatchTouchEvent", json!({ "type": "touchEnd", "touchPoints": [] })).map(drop)
}

fn press(tab: &mut Tab, Key { name, code, key_code, text, modifiers }: &Key) -> BrowserResult<()> {
    for (kind, text) in [(if text.is_empty() { "rawKeyDown" } else { "keyDown" }, text.as_str()), ("keyUp", "")] {
        let event = json!({
            "type": kind, "key": name, "code": code, "windowsVirtualKeyCode": key_code, "text": text, "modifiers": modifiers,
        });
        tab.call("Input.dispatchKeyEvent", event)?;
    }
    Ok(())
}
