//! Drives the real binary, a module a feature.

#![allow(clippy::unwrap_used)]

mod agent;
mod capture;
mod compare;
mod documents;
mod manual;
mod pages;
mod shipping;
mod suite;
mod support;
