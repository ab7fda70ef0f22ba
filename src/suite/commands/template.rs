//! Fills in the templates of `fidelis.toml` and `LOOP.md`.

use fidelis_core::error::{Error, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, Value};

/// `template` with `values` put in, without any escaping.
pub(super) fn fill(template: &str, values: Value) -> Result<String> {
    let error = |cause| Error::input("a template of fidelis", cause);
    let mut engine = Environment::new();
    engine.set_syntax(SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build().map_err(error)?);
    engine.render_str(template, values).map_err(error)
}
