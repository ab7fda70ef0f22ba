//! Gives a tab the device, the preferences and the cookies of the visitor that the options describe.

use fidelis_core::error::Error;
use fidelis_source::RenderOptions;
use serde_json::{Value, json};

use super::page::{Page, Viewport};
use super::tab::Tab;
use crate::chromium::{BrowserError, BrowserResult};

/// The protocol's port for a cookie that any port of its host may read.
const ANY_PORT: i32 = -1;

/// Sets what stays the same for the tab's life.
pub(super) fn emulate(tab: &mut Tab, page: &Page) -> BrowserResult<()> {
    let options = &page.setting.options;
    let features = [
        ("prefers-color-scheme", if options.dark { "dark" } else { "light" }),
        ("prefers-reduced-motion", if options.reduced_motion { "reduce" } else { "no-preference" }),
        ("forced-colors", if options.forced_colors { "active" } else { "none" }),
    ];
    let features = features.map(|(name, value)| json!({ "name": name, "value": value }));
    let media = if options.print { "print" } else { "" };
    tab.post("Emulation.setEmulatedMedia", json!({ "media": media, "features": features }));
    tab.post("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
    tab.post("Emulation.setLocaleOverride", json!({ "locale": options.locale }));
    let mut agent =
        if page.is_mobile() { phone_user_agent(&tab.browser().version) } else { json!({ "userAgent": "" }) };
    // On macOS the browser takes its language from the system, whatever its flags say.
    if options.locale != RenderOptions::default().locale || cfg!(target_os = "macos") {
        agent["acceptLanguage"] = options.locale.as_str().into();
    }
    tab.post("Emulation.setUserAgentOverride", agent);
    if !tab.browser().is_launched() {
        tab.post("Emulation.setScrollbarsHidden", json!({ "hidden": true }));
        tab.post("Page.setDownloadBehavior", json!({ "behavior": "deny" }));
    }
    if page.is_drawing {
        tab.post("Emulation.setDefaultBackgroundColorOverride", json!({ "color": { "r": 0, "g": 0, "b": 0, "a": 0 } }));
    }
    if page.is_mobile() {
        tab.post("Emulation.setTouchEmulationEnabled", json!({ "enabled": true, "maxTouchPoints": 5 }));
    }
    if options.insecure {
        tab.post("Security.setIgnoreCertificateErrors", json!({ "ignore": true }));
    }
    let zone = json!({ "timezoneId": options.timezone });
    if options.timezone == RenderOptions::default().timezone {
        tab.post("Emulation.setTimezoneOverride", zone);
        return Ok(());
    }
    let unknown = format!("{:?} is no time zone; give a name such as Europe/Paris", options.timezone);
    call_or(tab, "Emulation.setTimezoneOverride", zone, Error::Usage(unknown))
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
        call_or(tab, "Network.setCookie", fields, Error::input(file.display(), cause))?;
    }
    for (name, value) in &options.cookies {
        let fields = json!({
            "name": name, "value": value, "url": url.as_str(), "path": "/", "sourcePort": url.port_or_known_default(),
        });
        call_or(
            tab,
            "Network.setCookie",
            fields,
            Error::Usage(format!("the cookie {name} is not valid; write NAME=VALUE")),
        )?;
    }
    Ok(())
}

/// Makes a call that the browser refuses only for what the user gave.
fn call_or(tab: &mut Tab, method: &str, params: Value, refusal: Error) -> BrowserResult<()> {
    match tab.call(method, params) {
        Err(BrowserError::Refused(_)) => Err(refusal.into()),
        answer => answer.map(drop),
    }
}
