//! Gives a tab the device, the preferences and the cookies of the visitor that the options describe.

use fidelis_core::error::Error;
use serde_json::{Value, json};

use super::page::{Page, Viewport};
use super::tab::Tab;
use crate::chromium::{BrowserError, BrowserResult};

/// The protocol's port for a cookie that any port of its host may read.
const ANY_PORT: i32 = -1;

/// Sets what stays the same for the tab's life.
pub(super) fn emulate(tab: &Tab, page: &Page) {
    let options = &page.setting.options;
    let scheme = json!({ "name": "prefers-color-scheme", "value": if options.dark { "dark" } else { "light" } });
    let motion = json!({ "name": "prefers-reduced-motion", "value": "no-preference" });
    tab.post("Emulation.setEmulatedMedia", json!({ "features": [scheme, motion] }));
    tab.post("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
    tab.post("Emulation.setTimezoneOverride", json!({ "timezoneId": "UTC" }));
    tab.post("Emulation.setLocaleOverride", json!({ "locale": "en-US" }));
    if !tab.browser().is_launched() {
        tab.post("Emulation.setScrollbarsHidden", json!({ "hidden": true }));
        tab.post("Page.setDownloadBehavior", json!({ "behavior": "deny" }));
    }
    if page.is_drawing {
        tab.post("Emulation.setDefaultBackgroundColorOverride", json!({ "color": { "r": 0, "g": 0, "b": 0, "a": 0 } }));
    }
    if page.is_mobile() {
        tab.post("Emulation.setTouchEmulationEnabled", json!({ "enabled": true, "maxTouchPoints": 5 }));
        tab.post("Emulation.setUserAgentOverride", phone_user_agent(&tab.browser().version));
    }
    if options.insecure {
        tab.post("Security.setIgnoreCertificateErrors", json!({ "ignore": true }));
    }
}

/// What Chrome of this version says of itself on Android.
fn phone_user_agent(version: &str) -> Value {
    let major = version.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty()).unwrap_or_default();
    let agent = format!(
        "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{major}.0.0.0 Mobile Safari/537.36"
    );
    let hints =
        json!({ "platform": "Android", "platformVersion": "10", "architecture": "", "model": "K", "mobile": true });
    json!({ "userAgent": agent, "userAgentMetadata": hints })
}

pub(super) fn resize(tab: &mut Tab, page: &Page, Viewport { width, height, scale }: Viewport) -> BrowserResult<()> {
    let metrics = json!({
        "width": width, "height": height, "screenWidth": width, "screenHeight": height,
        "deviceScaleFactor": scale, "mobile": page.is_mobile(), "dontSetVisibleSize": tab.browser().is_launched(),
    });
    tab.call("Emulation.setDeviceMetricsOverride", metrics).map(drop)
}

/// Sets the cookies of the storage state, and then those of the options.
pub(super) fn set_cookies(tab: &mut Tab, page: &Page) -> BrowserResult<()> {
    let (options, url) = (&page.setting.options, &page.site.url);
    for cookie in page.storage_state.cookies.iter().filter(|cookie| !cookie.has_expired()) {
        let mut fields = json!(cookie);
        fields["sourcePort"] = ANY_PORT.into();
        let file = options.storage_state.clone().unwrap_or_default();
        let cause = format!("the browser refuses its cookie {}; remove that, or save the file again", cookie.name);
        set_cookie(tab, fields, Error::input(file.display(), cause))?;
    }
    for (name, value) in &options.cookies {
        let fields = json!({
            "name": name, "value": value, "url": url.as_str(), "path": "/", "sourcePort": url.port_or_known_default(),
        });
        set_cookie(tab, fields, Error::Usage(format!("the cookie {name} is not valid; write NAME=VALUE")))?;
    }
    Ok(())
}

fn set_cookie(tab: &mut Tab, fields: Value, refusal: Error) -> BrowserResult<()> {
    match tab.call("Network.setCookie", fields) {
        Err(BrowserError::Refused(_)) => Err(refusal.into()),
        answer => answer.map(drop),
    }
}
