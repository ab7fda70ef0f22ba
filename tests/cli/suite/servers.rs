//! A suite starts its servers, waits for them, and leaves none behind.

use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::orchard;
use crate::support::{Scratch, free_port};

fn is_listening(port: u16) -> bool {
    TcpStream::connect(("127.0.0.1", port)).is_ok()
}

fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A suite in `suite/` of the pages in a sitemap, whose server is slow to start.
fn served() -> (Scratch, u16) {
    let (scratch, port) = (Scratch::new(), free_port());
    scratch
        .write("site/index.html", orchard(""))
        .write("site/sitemap.xml", "<urlset><url><loc>https://orchard.invalid/</loc></url></urlset>");
    scratch.write("serve", format!("sleep 0.5; python3 -m http.server {port} --bind 127.0.0.1 --directory site"));
    scratch
        .run(&format!(
            "-C suite record http://127.0.0.1:{port}/sitemap.xml --server 'sh serve' --widths 400 --height 300"
        ))
        .exits(0);
    (scratch, port)
}

#[test]
fn the_server_runs_for_as_long_as_a_check_does() {
    let (scratch, port) = served();
    assert!(!is_listening(port));
    scratch.run("-C suite check").exits(0);
    scratch.edit("site/index.html", "#264", "#c00").run("-C suite check --trials 0").exits(1);
    assert!(!is_listening(port));
    scratch.write("serve", "exit 1").run("-C suite approve").exits(0).says("pages/index: recorded");
}

#[test]
fn the_server_ends_when_fidelis_is_killed() {
    let (scratch, port) = served();
    scratch.edit("site/index.html", "<h1>", "<script>for(;;);</script><h1>");
    let mut check = scratch.command(&["-C", "suite", "check"]).stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| is_listening(port));
    check.kill().and_then(|()| check.wait()).unwrap();
    wait_until(|| !is_listening(port));
}

#[test]
fn a_server_that_fails_stays_silent_or_is_there_already_is_an_error() {
    let (scratch, port) = served();
    scratch
        .write("serve", "echo no such module >&2; exit 3")
        .run("-C suite check")
        .exits(2)
        .says("code 3")
        .says("no such module");
    scratch.write("serve", "touch started; sleep 600").edit(
        "suite/fidelis.toml",
        "[[server]]\n",
        "[[server]]\ntimeout = 0.3\n",
    );
    scratch.run("-C suite check").exits(2).says("fidelis.toml changed");
    assert!(!scratch.path("started").exists(), "a command ran although the lock did not match");
    scratch.run("-C suite lock").exits(0);
    scratch.run("-C suite check").exits(2).says("no answer in 0.3 s");
    let _other = TcpListener::bind(("127.0.0.1", port)).unwrap();
    scratch.run("-C suite check").exits(2).says("reuse = true");
}

#[test]
fn a_running_server_is_reused_on_request_and_left_running() {
    let (scratch, port) = served();
    scratch
        .write("serve", "exit 1")
        .edit("suite/fidelis.toml", "[[server]]\n", "[[server]]\nreuse = true\n")
        .run("-C suite lock")
        .exits(0);
    let arguments = format!("-m http.server {port} --bind 127.0.0.1 --directory site");
    let mut server = scratch
        .program("python3")
        .args(arguments.split(' '))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| is_listening(port));
    let (ran, is_running) = (scratch.run("-C suite check"), is_listening(port));
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(ran.code == Some(0) && is_running, "{ran:?}");
}
