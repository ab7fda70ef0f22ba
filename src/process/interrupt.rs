//! A request to stop, from Ctrl-C or an MCP client, for commands that must clean up first.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on the first Ctrl-C or SIGTERM only ends every job and sets [`requested`]. The second ends fidelis.
#[cfg(feature = "cli")]
pub(crate) fn catch() -> crate::error::Result<()> {
    use signal_hook::{consts, flag};

    for signal in [consts::SIGINT, consts::SIGTERM] {
        flag::register_conditional_default(signal, REQUESTED.clone())
            .and_then(|_| flag::register(signal, REQUESTED.clone()))
            .map_err(|cause| crate::Error::Unavailable(format!("cannot listen for signal {signal}: {cause}")))?;
    }
    Ok(())
}

/// While this value lives, [`requested`] is true. It lets a server stop one piece of work and then take the next.
#[cfg(feature = "mcp")]
pub(crate) struct Cancellation(());

#[cfg(feature = "mcp")]
impl Cancellation {
    pub(crate) fn begin() -> Self {
        REQUESTED.store(true, Ordering::SeqCst);
        Self(())
    }
}

#[cfg(feature = "mcp")]
impl Drop for Cancellation {
    fn drop(&mut self) {
        REQUESTED.store(false, Ordering::SeqCst);
    }
}

/// Whether the user has asked fidelis to stop.
pub(crate) fn requested() -> bool {
    REQUESTED.load(Ordering::SeqCst)
}
