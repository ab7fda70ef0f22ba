//! Windows.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, PipeReader, PipeWriter};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use win32job::{ExtendedLimitInfo, Job};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_OPEN_REPARSE_POINT;
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

/// With these switches it runs no start-up commands, and takes the quotes from around its line and no others.
const SHELL: [&str; 4] = ["cmd.exe", "/d", "/s", "/c"];

/// Whether a browser answers `--version`. Here it opens a window.
pub const BROWSER_TELLS_VERSION: bool = false;

const READ_ONLY: u32 = 0o444;
const WRITABLE: u32 = 0o644;

/// The program and arguments that run a line in the shell.
pub fn shell(line: &str) -> Vec<String> {
    SHELL.into_iter().chain([line]).map(Into::into).collect()
}

/// A command for a program and its arguments, which is to run in a folder.
pub fn command(words: &[OsString], folder: Option<&Path>) -> Command {
    // The shell does not read quotes as other programs do, so its line is passed as it is.
    if let [start @ .., line] = words
        && start.iter().eq(SHELL)
    {
        let mut command = Command::new(SHELL[0]);
        command.args(&SHELL[1..]).raw_arg(format!("\"{}\"", line.display()));
        return command;
    }
    // Windows itself finds neither `npm.cmd` for `npm`, nor a path from the command's own folder.
    let home = std::path::absolute(folder.unwrap_or(Path::new("."))).unwrap_or_default();
    let program = which::which_in(&words[0], std::env::var_os("PATH"), home);
    let mut command = Command::new(program.map_or(words[0].clone(), Into::into));
    command.args(&words[1..]);
    command
}

/// Where programs lie that are not on the PATH.
pub fn program_folders() -> Vec<PathBuf> {
    ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"]
        .into_iter()
        .filter_map(std::env::var_os)
        .map(Into::into)
        .collect()
}

/// `word` as one word of a shell line, whatever it holds. NUL and line ends, which no line can hold, are left out.
pub fn quote(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy().replace(['\0', '\r', '\n'], "");
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || r"_-./\:".contains(c)) {
        return word;
    }
    // Backslashes count half before a quote. A name between two `%` is expanded even in quotes, so those stand outside.
    let doubled = |part: &str| part.to_owned() + &part[part.trim_end_matches('\\').len()..];
    let quoted = |part: &str| format!("\"{}\"", Vec::from_iter(part.split('"').map(doubled)).join("\"\""));
    if word.matches('%').count() < 2 {
        return quoted(&word);
    }
    Vec::from_iter(word.split('%').map(quoted)).join("^%")
}

/// No account keeps the browser's sandbox from starting.
pub fn is_superuser() -> bool {
    false
}

/// Every process has an exit code, so this is never asked.
pub fn ending_signal(_status: ExitStatus) -> i32 {
    0
}

/// Processes, with all that they start, that cannot outlive fidelis. They are killed when this is dropped.
///
/// They are in a job object, which kills them when its one handle is closed, as it is however fidelis ends.
pub struct ProcessGroup(Mutex<Option<Job>>);

impl ProcessGroup {
    pub fn new() -> io::Result<Self> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        Ok(Self(Mutex::new(Some(job))))
    }

    /// Starts a member. `spawn` gets what it must do to the command first.
    pub fn start(&self, spawn: impl FnOnce(&(dyn Fn(&mut Command) + Sync)) -> io::Result<Child>) -> io::Result<Child> {
        // In a group of its own, Ctrl-C does not reach it.
        let mut child = spawn(&|command| _ = command.creation_flags(CREATE_NEW_PROCESS_GROUP))?;
        let job = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(Err(cause)) = job.as_ref().map(|job| job.assign_process(child.as_raw_handle() as isize))
            && child.try_wait()?.is_none()
        {
            let _ = child.kill();
            return Err(cause.into());
        }
        Ok(child)
    }

    /// There is no signal that asks any program to end, so this kills.
    pub fn terminate(&self) {
        self.kill();
    }

    pub fn kill(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

/// A browser that speaks its protocol over pipes. Ctrl-C does not reach it.
pub struct PipedBrowser(ProcessGroup, Child);

impl PipedBrowser {
    /// `configure` adds the arguments and the environment. Gives the pipes for replies and for calls too.
    pub fn start(
        program: &Path,
        _profile: &Path,
        configure: impl FnOnce(&mut Command),
    ) -> io::Result<(Self, PipeReader, PipeWriter)> {
        let ((browser_input, calls), (replies, browser_output)) = (io::pipe()?, io::pipe()?);
        let (group, mut command) = (ProcessGroup::new()?, Command::new(program));
        configure(&mut command);
        let (input, output) = (inheritable(&browser_input)?, inheritable(&browser_output)?);
        command.arg(format!("--remote-debugging-io-pipes={input},{output}")).stdin(Stdio::null());
        let child = group.start(|admit| {
            admit(&mut command);
            command.spawn()
        })?;
        Ok((Self(group, child), replies, calls))
    }

    pub fn kill(&mut self) {
        self.0.kill();
        let _ = self.1.wait();
    }
}

/// Lets children inherit a handle. Gives the number under which they have it.
#[expect(unsafe_code, reason = "the standard library passes no handle to a child but the three streams")]
fn inheritable(handle: &impl AsHandle) -> io::Result<usize> {
    let raw = handle.as_handle().as_raw_handle();
    // SAFETY: the handle is open while it is borrowed, and the call changes only its flags.
    let is_done = unsafe { SetHandleInformation(raw, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } != 0;
    if is_done { Ok(raw as usize) } else { Err(io::Error::last_os_error()) }
}

/// Says whether a draft can take the place of a file, which has no other name. It has the rights of their folder.
pub fn prepare_replacement(_draft: &Path, original: &Path) -> bool {
    File::open(original).and_then(winapi_util::file::information).is_ok_and(|about| about.number_of_links() == 1)
}

/// When a file's content last changed. A copy keeps that time, and is told by the time at which it was made.
pub fn change_time(file: &Metadata) -> SystemTime {
    [file.modified(), file.created()].into_iter().flatten().max().unwrap_or_else(SystemTime::now)
}

/// Opens a file for reading, unless it is a link.
pub fn open_unless_link(path: &Path) -> io::Result<File> {
    let file = OpenOptions::new().read(true).custom_flags(FILE_FLAG_OPEN_REPARSE_POINT).open(path)?;
    if file.metadata()?.is_symlink() { Err(io::Error::other("it is a link")) } else { Ok(file) }
}

/// A file's permission bits, which say only whether it is read-only.
pub fn mode(file: &Metadata) -> u32 {
    if file.permissions().readonly() { READ_ONLY } else { WRITABLE }
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(mode & WRITABLE & !READ_ONLY == 0);
    fs::set_permissions(path, permissions)
}

pub fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    if link.parent().is_some_and(|folder| folder.join(target).is_dir()) {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

/// The inverse of [`OsStr::as_encoded_bytes`], for every name that is Unicode.
pub fn path_from_bytes(bytes: Vec<u8>) -> PathBuf {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// Shared memory has no limit of its own here.
pub fn has_shared_memory(_bytes: u64) -> bool {
    true
}
