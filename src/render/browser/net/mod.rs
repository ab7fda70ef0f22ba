//! Answers a page's requests from local files, a frozen copy or real hosts, and tracks what became of each.

mod archive;
mod http;
mod mhtml;
mod redirect;
mod server;
mod site;
mod traffic;

pub(crate) use archive::{Archive, file_name};
pub(crate) use http::{HttpResponse, Usage, abbreviate_data_url, without_query};
pub(crate) use redirect::{is_same_page, route_in_fragment};
pub(crate) use server::Server;
pub(crate) use site::Site;
pub(crate) use traffic::{TrackedRequest, Traffic};
