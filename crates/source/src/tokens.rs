//! The tokens of remote services, which are kept out of all output.

use std::env;

pub const FIGMA: &str = "FIGMA_TOKEN";
pub const SLIDES: &str = "GOOGLE_SLIDES_TOKEN";

/// The environment variables that hold tokens.
pub const VARIABLES: [&str; 2] = [FIGMA, SLIDES];

/// The token in a variable. An empty one, as CI gives for a secret that it withholds, is none.
pub fn read(variable: &str) -> Option<String> {
    env::var(variable).ok().map(|token| token.trim().to_owned()).filter(|token| !token.is_empty())
}

/// Someone else's text with each token replaced by the name of its variable.
pub fn redacted(text: &str) -> String {
    VARIABLES.iter().fold(text.to_owned(), |text, variable| match read(variable) {
        Some(token) => text.replace(&token, &format!("${variable}")),
        None => text,
    })
}
