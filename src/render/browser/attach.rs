//! Attaches to a running browser through `headless_chrome`.
