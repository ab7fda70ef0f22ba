//! Answers a page's requests from local files, a frozen copy, a recording or real hosts, and tracks what became of each.

mod archive;
mod http;
mod mhtml;
pub mod recording;
mod redirect;
mod server;
mod site;
mod traffic;

pub use archive::{Archive, file_name};
pub use http::{HttpResponse, Usage, abbreviate_data_url, without_query};
pub use redirect::{is_same_page, route_in_fragment};
pub use server::Server;
pub use site::Site;
pub use traffic::{TrackedRequest, Traffic};
