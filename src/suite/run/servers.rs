//! Starts the servers that a suite's pages come from, and waits until they answer.

use std::net::TcpStream;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use fidelis_core::error::{Error, Result};
use fidelis_engine::RenderContext;
use fidelis_source::RenderOptions;
use fidelis_system::process::{Background, Confinement, Job};
use url::Url;

use crate::suite::config::ServerTable;
use crate::suite::model::Suite;

/// Long enough for a first build of an application.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// How often a server that is starting is asked, and how long a connection to it may take.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);

/// How many lines of a failed server's output are shown.
const OUTPUT_LINES: usize = 16;

/// Running servers. They are stopped when this is dropped, and when fidelis ends in any way.
#[derive(Default)]
pub(crate) struct Servers {
    _jobs: Vec<Background>,
}

impl Servers {
    pub(crate) fn of(suite: &Suite, render_context: &RenderContext) -> Result<Self> {
        let Suite { settings, root, confinement, browser, .. } = suite;
        Self::start(&settings.servers, root, confinement.as_ref(), browser.clone(), render_context)
    }

    /// Starts each server once the one before it answers.
    pub(in crate::suite) fn start(
        tables: &[ServerTable],
        root: &Path,
        confinement: Option<&Confinement>,
        browser: Option<String>,
        render_context: &RenderContext,
    ) -> Result<Self> {
        let (options, mut jobs) = (RenderOptions { browser, insecure: true, ..RenderOptions::default() }, Vec::new());
        for table in tables {
            let url = Url::parse(&table.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            let url =
                url.ok_or_else(|| Error::input(&table.url, "a server's url must start with http:// or https://"))?;
            match (is_listening(&url), table.reuse) {
                (true, true) => continue,
                (true, false) => {
                    let cause = "something listens there already; stop it, or set `reuse = true` in the [[server]]";
                    return Err(Error::input(&table.url, cause));
                }
                (false, _) => {}
            }
            let folder = root.join(table.folder.as_deref().unwrap_or("."));
            // Many development servers open a browser window unless they are told this.
            let job = Job::default().args(&table.command.0).folder(folder).env("BROWSER", "none");
            // A server may accept connections while it still builds, and answer them with an error.
            let is_ready = || match render_context.download(&table.url.as_str().into(), &options) {
                Err(error @ Error::Unavailable(_)) => Err(error),
                answer => Ok(answer.is_ok_and(|(status, _)| status < 500)),
            };
            jobs.push(await_server(job.confined(confinement).in_background(), table, || {
                Ok(is_listening(&url) && is_ready()?)
            })?);
        }
        Ok(Self { _jobs: jobs })
    }
}

fn is_listening(url: &Url) -> bool {
    let addresses = url.socket_addrs(|| None).unwrap_or_default();
    addresses.iter().any(|address| TcpStream::connect_timeout(address, CONNECT_TIMEOUT).is_ok())
}

fn await_server(job: Background, table: &ServerTable, is_ready: impl Fn() -> Result<bool>) -> Result<Background> {
    let (started, limit) = (Instant::now(), table.timeout.as_ref().map_or(DEFAULT_TIMEOUT, |seconds| seconds.0));
    while !is_ready()? {
        let has_ended = job.has_ended();
        if has_ended || started.elapsed() >= limit {
            let finished = job.stop()?;
            let cause = match has_ended {
                true => format!("its server {} before it answered", finished.ending),
                false => format!(
                    "its server gave no answer in {} s; check its `url`, or raise its `timeout`",
                    limit.as_secs_f32()
                ),
            };
            return Err(Error::input(&table.url, format!("{cause}\n{}", finished.last_lines(OUTPUT_LINES)).trim_end()));
        }
        thread::sleep(POLL_INTERVAL);
    }
    Ok(job)
}
