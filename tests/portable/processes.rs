//! Converters and command gates.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use fidelis_system::platform::quote;
use serde_json::json;

use crate::samples::card_svg;
use crate::support::{PROGRAM, Scratch};

fn suite(tables: &str) -> Scratch {
    let scratch = Scratch::new();
    let converter = json!([PROGRAM, "render", "{input}", "--out", "{output}/"]);
    let case = format!("[[case]]\nreference = 'a card.svg'\nconverter = {converter}\n");
    scratch.write("a card.svg", card_svg(1)).write("fidelis.toml", case + tables).run("lock").exits(0);
    scratch
}

#[test]
fn a_converter_runs_and_a_line_for_the_shell_gets_its_words_whole() {
    let name = "it's 100% & more.svg";
    let line = format!("{} render {} --out shots && exit 7", quote(PROGRAM), quote(name));
    let scratch = suite(&format!("[[gate]]\nname = 'odd'\ncommand = {}", json!(line)));
    scratch.write(name, card_svg(2)).run("check").exits(1).says("exited with code 7");
    assert!(scratch.path("shots/400.png").is_file());
}

/// This test runs itself as the gate, which runs it once more. That grandchild holds a connection for as long as it lives.
#[test]
fn a_gate_ends_at_its_time_limit_with_all_that_it_started() {
    const ADDRESS: &str = "PORTABLE_ADDRESS";
    const IS_GRANDCHILD: &str = "PORTABLE_GRANDCHILD";
    let words = [std::env::current_exe().unwrap().display().to_string(), "a_gate_ends_at_its_time_limit".into()];
    if let Ok(address) = std::env::var(ADDRESS) {
        if std::env::var_os(IS_GRANDCHILD).is_some() {
            std::io::read_to_string(TcpStream::connect(address).unwrap()).unwrap();
        } else {
            Command::new(&words[0]).arg(&words[1]).env(IS_GRANDCHILD, "1").stdout(Stdio::null()).status().unwrap();
        }
        return;
    }
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let scratch = suite(&format!("[[gate]]\nname = 'slow'\ntimeout = 8\ncommand = {}", json!(words)));
    let mut check = scratch.command(&["check"]);
    crate::support::Ran::of(check.env(ADDRESS, listener.local_addr().unwrap().to_string())).exits(1).says("time limit");
    listener.set_nonblocking(true).unwrap();
    let (connection, _) = listener.accept().unwrap();
    connection.set_nonblocking(false).unwrap();
    connection.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    let ending = std::io::read_to_string(connection).map_err(|error| error.kind());
    assert!(matches!(ending, Ok(_) | Err(std::io::ErrorKind::ConnectionReset)), "{ending:?}");
}
