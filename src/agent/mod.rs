//! Drives coding agents against a suite. Each part imports only from those above it:
//!
//! | Part | Job |
//! |---|---|
//! | `runner` | Runs one turn of any agent program, and reads its output |
//! | `workspace` | Snapshots the builder's folder, and decides what the builder may read and write |
//! | `instructions` | The task, and the pictures that go with a failed check |
//! | `served_check` | Lets `fidelis check` inside a loop ask the loop |
//! | `rounds` | `fidelis loop` |
//! | `integrations` | The check for loops that others run: MCP, a Stop hook, zeroshot |

mod instructions;
pub(crate) mod integrations;
pub(crate) mod rounds;
pub(crate) mod runner;
pub(crate) mod served_check;
mod workspace;
