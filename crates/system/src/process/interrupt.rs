//! A request to stop, from Ctrl-C or an MCP client, for commands that must clean up first.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use fidelis_core::error::{Error, Result};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on the first Ctrl-C or SIGTERM only ends every job and sets [`requested`]. The second ends fidelis.
pub fn catch() -> Result<()> {
    let register = |signal| {
        signal_hook::flag::register_conditional_default(signal, REQUESTED.clone())?;
        signal_hook::flag::register(signal, REQUESTED.clone()).map(drop)
    };
    [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM]
        .into_iter()
        .try_for_each(register)
        .map_err(|cause| Error::Unavailable(format!("cannot listen for Ctrl-C: {cause}")))
}

/// While this value lives, [`requested`] is true. It lets a server stop one piece of work and then take the next.
pub struct Cancellation(());

impl Cancellation {
    pub fn begin() -> Self {
        REQUESTED.store(true, Ordering::SeqCst);
        Self(())
    }
}

impl Drop for Cancellation {
    fn drop(&mut self) {
        REQUESTED.store(false, Ordering::SeqCst);
    }
}

/// Whether the user has asked fidelis to stop.
pub fn requested() -> bool {
    REQUESTED.load(Ordering::SeqCst)
}
