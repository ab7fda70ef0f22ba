//! `fidelis mcp`: the protocol in `server`, and the work of each tool in `tools`.

mod server;
mod tools;

pub(crate) use server::serve;
