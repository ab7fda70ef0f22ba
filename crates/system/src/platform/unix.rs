//! Linux and macOS.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, PipeReader, PipeWriter};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use std::time::{Duration, SystemTime};

use command_fds::{CommandFdExt, FdMapping};
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process_group};

const SHELL: &str = "/bin/sh";

/// Whether a browser answers `--version`.
pub const BROWSER_TELLS_VERSION: bool = true;

/// A group's leader waits on a pipe that only fidelis holds open. However fidelis ends, SIGKILL included, the pipe
/// closes and the leader takes the group with it.
const GROUP_LEADER: &str = "trap '' HUP INT TERM; read -r _; kill -s TERM 0; sleep 1; kill -s KILL 0";

/// Runs the browser and then removes its profile. The browser exits when its pipe closes, so the profile goes even if
/// fidelis is killed.
const BROWSER_WRAPPER: &str =
    r#"profile=$1; shift; "$@"; exec 3<&- 4>&-; read -r _; rm -rf -- "$profile" || { sleep 1; rm -rf -- "$profile"; }"#;

/// The program and arguments that run a line in the shell.
pub fn shell(line: &str) -> Vec<String> {
    [SHELL, "-c", line].map(Into::into).into()
}

/// A command for a program and its arguments, which is to run in a folder.
pub fn command(words: &[OsString], _folder: Option<&Path>) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

/// Where programs lie that are not on the PATH.
pub fn program_folders() -> Vec<PathBuf> {
    let own = std::env::home_dir().map(|home| home.join("Applications"));
    ["/Applications".into()].into_iter().chain(own).collect()
}

/// `word` as one word of a shell line, whatever it holds. NUL, which no argument can hold, is left out.
pub fn quote(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy().replace('\0', "");
    shlex::try_quote(&word).map(Into::into).unwrap_or_default()
}

pub fn is_superuser() -> bool {
    rustix::process::geteuid().is_root()
}

/// The signal that ended a process which has no exit code.
pub fn ending_signal(status: ExitStatus) -> i32 {
    status.signal().unwrap_or_default()
}

/// Processes, with all that they start, that cannot outlive fidelis. They are killed when this is dropped.
pub struct ProcessGroup {
    /// The leader is reaped only on drop, so that no unrelated process can reuse the group's id.
    leader: Child,
}

impl ProcessGroup {
    pub fn new() -> io::Result<Self> {
        let mut leader = Command::new(SHELL);
        leader.args(["-c", GROUP_LEADER]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self { leader: leader.process_group(0).spawn()? })
    }

    /// Starts a member. `spawn` gets what it must do to the command first.
    pub fn start(&self, spawn: impl FnOnce(&(dyn Fn(&mut Command) + Sync)) -> io::Result<Child>) -> io::Result<Child> {
        let id = self.leader.id().cast_signed();
        spawn(&|command| _ = command.process_group(id))
    }

    /// Asks every member to end.
    pub fn terminate(&self) {
        // The only failure is that nobody is left to signal.
        let _ = kill_process_group(Pid::from_child(&self.leader), Signal::TERM);
    }

    pub fn kill(&self) {
        let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
        let _ = self.leader.wait();
    }
}

/// A browser that speaks its protocol over pipes. Ctrl-C does not reach it.
pub struct PipedBrowser(Child);

impl PipedBrowser {
    /// `configure` adds the arguments and the environment. Gives the pipes for replies and for calls too.
    pub fn start(
        program: &Path,
        profile: &Path,
        configure: impl FnOnce(&mut Command),
    ) -> io::Result<(Self, PipeReader, PipeWriter)> {
        let ((browser_input, calls), (replies, browser_output)) = (io::pipe()?, io::pipe()?);
        let mut command = Command::new(SHELL);
        command.args(["-c", BROWSER_WRAPPER, "fidelis-browser"]).arg(profile).arg(program);
        configure(&mut command);
        let mappings = vec![
            FdMapping { parent_fd: browser_input.into(), child_fd: 3 },
            FdMapping { parent_fd: browser_output.into(), child_fd: 4 },
        ];
        command.fd_mappings(mappings).map_err(io::Error::other)?;
        // The full browser puts a socket in its temporary folder, and a socket's path is limited to about 100 bytes.
        // A relative path stays short however long the profile's is.
        command.current_dir(profile).env("TMPDIR", ".");
        // The wrapper waits for its input to close, so the browser's log stays readable for as long as we run.
        Ok((Self(command.stdin(Stdio::piped()).process_group(0).spawn()?), replies, calls))
    }

    pub fn kill(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Gives `draft` the owner of a file. Says whether it can then take that file's place, which has no other name.
pub fn prepare_replacement(draft: &Path, original: &Path) -> bool {
    let take_owner = |about: &Metadata| std::os::unix::fs::chown(draft, Some(about.uid()), Some(about.gid()));
    original.metadata().is_ok_and(|about| about.nlink() == 1 && take_owner(&about).is_ok())
}

/// When a file's content or attributes last changed. No tool can set this time back.
pub fn change_time(file: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32)
}

/// Opens a file for reading, unless it is a link. A pipe is opened without waiting for a writer.
pub fn open_unless_link(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

/// A file's permission bits.
pub fn mode(file: &Metadata) -> u32 {
    file.permissions().mode() & 0o777
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// The inverse of [`OsStr::as_encoded_bytes`].
pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    OsString::from_vec(bytes).into()
}

/// Whether a browser may keep this many bytes in shared memory. A container has only a few megabytes of it.
pub fn has_shared_memory(bytes: u64) -> bool {
    let folder = "/dev/shm";
    rustix::fs::statvfs(folder).is_ok_and(|about| about.f_bavail.saturating_mul(about.f_frsize) >= bytes)
        && tempfile::tempfile_in(folder).is_ok()
}
