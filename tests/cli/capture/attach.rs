//! `--browser ws://..` draws in a browser that is already running.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process_group};

use super::web::Web;
use super::{compare, pair};
use crate::support::Scratch;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (kill_process_group(Pid::from_child(&self.0), Signal::KILL), self.0.wait());
    }
}

/// Starts the browser that `doctor` names on a free port, and returns its address.
fn start(scratch: &Scratch) -> (Running, String) {
    let report = scratch.run("doctor --json").json();
    let mut command = scratch.program(report["checks"][0]["message"].as_str().unwrap().split_once(", ").unwrap().1);
    command.args(["--headless", "--remote-debugging-port=0", "--disable-gpu", "--disable-background-networking"]);
    command
        .arg(format!("--user-data-dir={}", scratch.path(".profile").display()))
        .args(geteuid().is_root().then_some("--no-sandbox"));
    let mut running = Running(command.process_group(0).stderr(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(running.0.stderr.take().unwrap()).lines().map_while(Result::ok);
    let address = lines.find_map(|line| Some(line.strip_prefix("DevTools listening on ")?.to_owned())).unwrap();
    std::thread::spawn(move || lines.count());
    (running, address)
}

#[test]
fn local_pages_are_compared_in_a_running_browser_which_goes_on_running() {
    let scratch = pair(
        "FARNOTE<img src=red.svg>",
        "FARNOTE<img loading=lazy src=red.svg><script>onresize=()=>n.remove()</script>",
    );
    let (_running, address) = start(&scratch);
    compare(&scratch, &format!("--browser {address}")).exits(0);
    scratch.edit("b.html", "Pears", "Plums");
    compare(&scratch, &format!("--browser {address}")).exits(1).says("p#n");
}

#[test]
fn an_address_without_a_browser_is_named_without_its_token() {
    let scratch = pair("NOTE", "NOTE");
    let web = Web::serve(&scratch);
    let address = web.url("devtools?token=sesame").replace("http", "ws");
    compare(&scratch, &format!("--browser {address}")).exits(2).says("cannot attach").omits("sesame");
}
