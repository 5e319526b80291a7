//! All of rollguard's judgement, as pure functions over JSON text.
//!
//! A public module that has the name of a WIT interface implements it, with the types in [`api`].

#![allow(clippy::result_large_err, reason = "the error is a WIT record, which cannot hold a box")]

pub mod admission;
pub mod api;
pub mod apply;
pub mod argo_plugin;
pub mod catalog;
pub mod change;
pub mod controllers;
pub mod json;
pub mod model;
pub mod progress;
pub mod references;
pub mod releases;
pub mod traffic;
pub mod upgrade;
pub mod validate;

mod collect;
mod component;
mod excerpt;
mod routers;
mod rules;
mod schema;
mod server;
mod settings;
mod transition;
mod wording;
