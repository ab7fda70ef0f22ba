//! Answers a page's requests from local files, a frozen copy, a recording or real hosts, and tracks what became of each.

mod archive;
mod http;
mod mhtml;
pub(crate) mod recording;
mod redirect;
mod server;
mod site;
mod traffic;

pub(crate) use archive::{Archive, file_name};
pub(crate) use http::{HttpResponse, Usage, abbreviate_data_url, without_query};
pub(crate) use redirect::{is_same_page, route_in_fragment};
pub(crate) use server::Server;
pub(crate) use site::{Site, from_working_folder};
pub(crate) use traffic::{TrackedRequest, Traffic};
