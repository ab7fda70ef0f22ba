//! A process group that cannot outlive fidelis.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// The group's leader waits on a pipe that only fidelis holds open. However fidelis ends, SIGKILL included, the pipe
/// closes and the leader takes the group with it.
const LEADER: &str = "trap '' HUP INT TERM; read -r _; kill -s TERM 0; sleep 1; kill -s KILL 0";

/// Every member is killed when this is dropped.
pub(super) struct Group {
    /// The leader is reaped only on drop, so that no unrelated process can reuse the group's id.
    leader: Child,
}

impl Group {
    pub(super) fn new() -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", LEADER]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { leader: leader.process_group(0).spawn()? })
    }

    /// Makes `command` start as a member.
    pub(super) fn admit(&self, command: &mut Command) {
        command.process_group(self.leader.id().cast_signed());
    }

    pub(super) fn signal(&self, signal: Signal) {
        // The only failure is that nobody is left to signal.
        let _ = kill_process_group(Pid::from_child(&self.leader), signal);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        let _ = self.leader.wait();
    }
}
