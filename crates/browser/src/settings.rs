//! What a page is given when it is opened.

use std::ops::Deref;
use std::sync::Arc;

use fidelis_source::SourceSettings;

use crate::chromium::Browsers;

/// A source's settings, with the browsers that draw it.
#[derive(Clone)]
pub struct PageSettings {
    pub source: SourceSettings,
    pub browsers: Arc<Browsers>,
}

impl Deref for PageSettings {
    type Target = SourceSettings;

    fn deref(&self) -> &SourceSettings {
        &self.source
    }
}
