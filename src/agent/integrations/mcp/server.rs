//! An MCP server on standard input and output, which keeps its browser warm between calls.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use fidelis_core::error::{Error, Result};
use fidelis_core::text::plain_lines;
use fidelis_engine::compare::Progress;
use fidelis_system::process::interrupt::Cancellation;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock, ProgressNotificationParam};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use tokio::sync::{Mutex, watch};

use super::tools::{Check, Compare, Fix, Inspect, Reply, Tools};

/// How often a running call reports progress. Clients that restart their timeout on progress commonly allow 60 s.
const HEARTBEAT: Duration = Duration::from_secs(2);

type Context = RequestContext<RoleServer>;

#[derive(Clone)]
struct Server {
    tools: Arc<Mutex<Tools>>,
}

/// Serves the suite at `folder` until the client closes standard input.
pub(crate) fn serve(folder: Option<PathBuf>) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::Usage(format!("no MCP session: {cause}; `fidelis mcp` is for an agent to start, see its --help"))
    };
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(|cause| failed(&cause))?;
    runtime.block_on(async {
        let server = Server { tools: Arc::new(Mutex::new(Tools::new(folder))) };
        let session = server.serve(rmcp::transport::stdio()).await.map_err(|cause| failed(&cause))?;
        session.waiting().await.map(drop).map_err(|cause| failed(&cause))
    })
}

#[tool_router]
impl Server {
    /// Check the work against the suite. Gives the verdict, what to fix first, and pictures of the largest causes
    /// (reference, candidate and difference, from left to right). The work is done when this says PASS.
    // Not read-only: it runs the suite's converters and command gates, and adds to the history.
    #[tool(annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false))]
    async fn check(&self, Parameters(arguments): Parameters<Check>, context: Context) -> CallToolResult {
        self.call(context, |tools, progress| tools.check(arguments, progress)).await
    }

    /// Compare any candidate with a reference: pictures, HTML files, URLs, SVG, PDF or Office files. Needs no suite.
    #[tool(annotations(read_only_hint = true))]
    async fn compare(&self, Parameters(arguments): Parameters<Compare>, context: Context) -> CallToolResult {
        self.call(context, |tools, progress| tools.compare(arguments, progress)).await
    }

    /// Edit the CSS of the suite's pages with the changes that are seen to bring them closer: lengths, colours and
    /// keywords. Call it once the markup and the text are there. Gives the patch that it made, and what is left.
    #[tool(annotations(read_only_hint = false, destructive_hint = true, open_world_hint = false))]
    async fn fix(&self, Parameters(arguments): Parameters<Fix>, context: Context) -> CallToolResult {
        self.call(context, |tools, progress| tools.fix(arguments, progress)).await
    }

    /// Look closely at one region of a case of the suite: reference, candidate and difference side by side, with the
    /// findings there and the reference's measurements: boxes, gaps, colours, text sizes and line heights.
    // Not read-only: it runs the check first if that has not run yet.
    #[tool(annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false))]
    async fn inspect(&self, Parameters(arguments): Parameters<Inspect>, context: Context) -> CallToolResult {
        self.call(context, |tools, _| tools.inspect(arguments)).await
    }

    /// Runs `tool` once earlier calls are done, and reports progress until it ends or the client cancels it.
    async fn call(
        &self,
        context: Context,
        tool: impl FnOnce(&mut Tools, Progress) -> Result<Reply> + Send + 'static,
    ) -> CallToolResult {
        let (status, latest) = watch::channel("started".to_owned());
        tokio::select! {
            result = self.run(&context, tool, status) => result,
            never = report_progress(&context, latest) => match never {},
        }
    }

    async fn run(
        &self,
        context: &Context,
        tool: impl FnOnce(&mut Tools, Progress) -> Result<Reply> + Send + 'static,
        status: watch::Sender<String>,
    ) -> CallToolResult {
        let Some(mut tools) = context.ct.run_until_cancelled(self.tools.clone().lock_owned()).await else {
            return failure("cancelled");
        };
        let mut work = tokio::task::spawn_blocking(move || {
            let reply = tool(&mut tools, &|done, total| drop(status.send_replace(format!("{done} of {total} done"))));
            // The lock is handed back, so that the next call cannot start while this one's cancellation lasts.
            (reply, tools)
        });
        match context.ct.run_until_cancelled(&mut work).await {
            Some(Ok((Ok(reply), _))) => content(reply),
            Some(Ok((Err(error), _))) => failure(&plain_lines(error)),
            Some(Err(_)) => failure("fidelis itself failed, so nothing was measured"),
            None => {
                let cancellation = Cancellation::begin();
                let _lock = work.await;
                drop(cancellation);
                failure("cancelled")
            }
        }
    }
}

/// Sends the latest status at every heartbeat, if the client asked for progress.
async fn report_progress(context: &Context, status: watch::Receiver<String>) -> std::convert::Infallible {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    // The protocol needs a number that rises with every notification, even while one slow case is measured.
    let mut beats = 0.0;
    loop {
        beats += 1.0;
        let notification = ProgressNotificationParam::new(token.clone(), beats).with_message(status.borrow().clone());
        // If the client has gone, the session ends anyway.
        let _ = context.peer.notify_progress(notification).await;
        tokio::time::sleep(HEARTBEAT).await;
    }
}

/// A reply as text and pictures. It has no structured content, because Codex would then drop both.
fn content(Reply { lines, pictures, is_measured }: Reply) -> CallToolResult {
    let picture = |png| ContentBlock::image(base64::prelude::BASE64_STANDARD.encode(png), "image/png");
    let content = [ContentBlock::text(lines.join("\n"))].into_iter().chain(pictures.iter().map(picture)).collect();
    if is_measured { CallToolResult::success(content) } else { CallToolResult::error(content) }
}

fn failure(cause: &str) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(format!("ERROR: {cause}"))])
}

#[tool_handler(
    name = "fidelis",
    instructions = "fidelis tells whether a page, drawing or document looks like its reference. Call check, fix the \
                    first cause, and call it again until it says PASS. Never edit the suite."
)]
impl ServerHandler for Server {}
