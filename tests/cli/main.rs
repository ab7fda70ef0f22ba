//! Drives the real binary, a module a feature.

#![allow(clippy::unwrap_used)]

mod agent;
mod capture;
mod documents;
mod pages;
mod suite;
mod support;
