//! An MCP server on standard input and output, which keeps its browser warm between calls.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use base64::Engine;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};

use super::tools::{Check, Compare, Inspect, Reply, Tools};
use crate::error::{Error, Result};
use crate::report::text::plain_lines;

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
    #[tool(annotations(read_only_hint = true))]
    async fn check(&self, Parameters(arguments): Parameters<Check>) -> CallToolResult {
        self.call(|tools| tools.check(arguments)).await
    }

    /// Compare any candidate with a reference: pictures, HTML files, URLs, SVG, PDF or Office files. Needs no suite.
    #[tool(annotations(read_only_hint = true))]
    async fn compare(&self, Parameters(arguments): Parameters<Compare>) -> CallToolResult {
        self.call(|tools| tools.compare(arguments)).await
    }

    /// Look closely at one region of a case of the suite: reference, candidate and difference side by side, with the
    /// findings there.
    #[tool(annotations(read_only_hint = true))]
    async fn inspect(&self, Parameters(arguments): Parameters<Inspect>) -> CallToolResult {
        self.call(|tools| tools.inspect(arguments)).await
    }

    /// Runs a tool beside the session, one at a time. The result has no structured content: given any, Codex drops
    /// the text and the pictures.
    async fn call(&self, tool: impl FnOnce(&mut Tools) -> Result<Reply> + Send + 'static) -> CallToolResult {
        let tools = self.tools.clone();
        let work = tokio::task::spawn_blocking(move || tool(&mut tools.lock().unwrap_or_else(PoisonError::into_inner)));
        let failure = |cause: String| CallToolResult::error(vec![ContentBlock::text(format!("ERROR: {cause}"))]);
        match work.await {
            Ok(Ok(Reply { lines, pictures, is_measured })) => {
                let picture = |png| ContentBlock::image(base64::prelude::BASE64_STANDARD.encode(png), "image/png");
                let content = [ContentBlock::text(lines.join("\n"))].into_iter().chain(pictures.iter().map(picture));
                if is_measured {
                    CallToolResult::success(content.collect())
                } else {
                    CallToolResult::error(content.collect())
                }
            }
            Ok(Err(error)) => failure(plain_lines(error)),
            Err(_) => failure("fidelis itself failed, so nothing was measured".into()),
        }
    }
}

#[tool_handler(
    name = "fidelis",
    instructions = "fidelis tells whether a page, drawing or document looks like its reference. Call check, fix the \
                    first cause, and call it again until it says PASS. Never edit the suite."
)]
impl ServerHandler for Server {}
