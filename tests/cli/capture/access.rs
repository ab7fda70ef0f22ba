//! A page is loaded by the visitor that the options describe: at a desk or on a phone, signed in or not.

use std::net::TcpStream;
use std::process::Stdio;

use serde_json::json;

use super::web::Web;
use super::{compare, html, pair, problems};
use crate::support::{Ran, free_port, table};

const VIEWPORT: &str = "<meta name=viewport content='width=device-width'>";

/// The page writes the value of `expression`, which must be `wanted`.
fn is_told(flags: &str, expression: &str, wanted: &str) {
    let scratch =
        pair(&format!("{VIEWPORT}{wanted}"), &format!("{VIEWPORT}<script>document.write({expression})</script>"));
    compare(&scratch, flags).exits(0);
}

table! { is_told;
    a_desktop_has_a_mouse: "", "matchMedia('(hover:hover) and (pointer:fine)').matches", "true";
    a_phone_has_a_finger: "--mobile", "matchMedia('(hover:none) and (pointer:coarse)').matches && navigator.maxTouchPoints>0", "true";
    a_phone_says_that_it_is_one: "--mobile", "/Android.*Chrome.[1-9].*Mobile/.test(navigator.userAgent)+' '+innerWidth", "true 400";
}

#[test]
fn a_phone_lays_out_a_page_without_the_viewport_tag_as_a_desktop_would() {
    let body = "<div style='float:right;width:80px;height:80px;background:#264'></div>";
    let scratch = pair(&format!("{VIEWPORT}{body}"), body);
    compare(&scratch, "").exits(0);
    let ran = compare(&scratch, "--mobile --json").exits(1);
    assert!(problems(&ran).concat().contains("candidate size warning: the page has no viewport tag"), "{ran:?}");
    scratch.run("render b.html --mobile --widths 400 --out shots").exits(0);
    let shot = image::open(scratch.path("shots/400.png")).unwrap().to_rgb8();
    assert_eq!((shot.width(), shot[(940, 100)].0, shot[(880, 100)].0), (980, [0x22, 0x66, 0x44], [255; 3]));
}

#[test]
fn a_storage_state_signs_in_at_every_width_and_only_at_its_own_origin() {
    let scratch = pair(
        "Grower 7, basket 3",
        "<script>document.write(`${localStorage.name} ${document.cookie.slice(3)}, basket ${++localStorage.basket}`)</script>",
    );
    let web = Web::serve(&scratch);
    let item = |name: &str, value: &str| json!({ "name": name, "value": value });
    let state = json!({
        "cookies": [
            { "name": "id", "value": "7", "domain": "127.0.0.1", "path": "/", "expires": -1, "httpOnly": false, "secure": false, "sameSite": "Lax" },
            { "name": "session", "value": "s3", "domain": "127.0.0.1", "path": "/", "httpOnly": true },
        ],
        "origins": [
            { "origin": web.url(""), "localStorage": [item("name", "Grower"), item("basket", "2")] },
            { "origin": "http://other.localhost", "localStorage": [item("name", "Stranger")] },
        ],
    });
    scratch.write("state.json", format!("\u{feff}{state}"));
    scratch
        .run(&format!(
            "compare a.html {} --widths 300,340,380,420 --rule exact --storage-state state.json",
            web.url("b.html")
        ))
        .exits(0);
    assert!(web.requests()[0].contains("session=s3"));
}

#[test]
fn a_storage_state_brings_its_databases_and_no_expired_cookie() {
    let script = "<script>indexedDB.open('shop').onsuccess=e=>e.target.result.transaction('users').objectStore('users')\
        .get(7).onsuccess=e=>document.body.append(e.target.result.name+document.cookie)</script>";
    let scratch = pair("Grower", script);
    let web = Web::serve(&scratch);
    let store = json!({ "name": "users", "keyPath": "id", "indexes": [], "records": [{ "value": { "id": 7, "name": "Grower" } }] });
    let state = json!({
        "cookies": [{ "name": "old", "value": "1", "domain": "127.0.0.1", "expires": 1000 }],
        "origins": [{ "origin": web.url(""), "indexedDB": [{ "name": "shop", "version": 1, "stores": [store] }] }],
    });
    scratch.write("state.json", state.to_string());
    scratch
        .run(&format!("compare a.html {} --widths 400 --rule exact --storage-state state.json", web.url("b.html")))
        .exits(0);
}

#[test]
fn a_damaged_storage_state_is_named_and_not_quoted() {
    let scratch = pair("NOTE", "NOTE");
    scratch.write("state.json", "{\n\"cookies\": \"s3cret\"}");
    compare(&scratch, "--storage-state state.json").exits(2).says("state.json:2").omits("s3cret");
}

#[test]
fn a_self_signed_certificate_needs_insecure() {
    let (scratch, address) = (pair("NOTE", ""), format!("127.0.0.1:{}", free_port()));
    scratch.write("b.html", html("NOTE"));
    let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=orchard -keyout key.pem -out server.pem";
    Ran::of(scratch.program("openssl").args(certificate.split(' '))).exits(0);
    let serve = format!(
        "import http.server as h, ssl; s = h.ThreadingHTTPServer(('127.0.0.1', {}), h.SimpleHTTPRequestHandler); \
         c = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER); c.load_cert_chain('server.pem', 'key.pem'); \
         s.socket = c.wrap_socket(s.socket, server_side=True, do_handshake_on_connect=False); s.serve_forever()",
        &address["127.0.0.1:".len()..]
    );
    let mut server = scratch.program("python3").args(["-c", &serve]).stderr(Stdio::null()).spawn().unwrap();
    while TcpStream::connect(&address).is_err() {
        assert_eq!(server.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let [refused, trusted] = ["", "--insecure"]
        .map(|flag| scratch.run(&format!("compare a.html https://{address}/b.html --widths 400 {flag}")));
    server.kill().and_then(|()| server.wait()).unwrap();
    refused.exits(2).says("--insecure");
    trusted.exits(0);
}
