//! Tests that span several parts of `render`.

mod fuzz;
mod pages;
