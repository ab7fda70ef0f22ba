//! Turns Ctrl-C into a request to stop, for commands that have something to put in order first.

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

/// Whether the user has asked fidelis to stop.
pub(crate) fn requested() -> bool {
    REQUESTED.load(Ordering::SeqCst)
}
