//! Each option is one field of [`Options`] or [`RenderOptions`](fidelis_source::RenderOptions). Its flag, its key in a
//! suite's settings, the schemas and the packages' types all follow from that field's schema.
//!
//! The field's doc comment is its help. These keys in `#[schemars(extend(..))]` say the rest:
//!
//! | Key | Meaning |
//! |---|---|
//! | `x-value` | What the flag's value is called. `DIR` and `FILE` mark a path |
//! | `x-flag` | The flag's name if that is not the key's, or `false` for none |
//! | `x-env` | The environment variable that gives its default |
//! | `x-scope` | Its [`Scope`], if that is not its struct's |
//! | `x-setting` | `false` if a suite cannot set it |
//! | `x-secret` | `true` if it is never written into a suite |

mod comparison;
mod description;
mod forgive;
mod given;

pub use comparison::Options;
pub use description::{Description, OPTIONS, Scope, object_schema};
pub use forgive::Forgive;
pub use given::GivenOptions;
