//! What users see, tested through the real component. No cluster is needed.

mod argo_plugin;
mod audit;
mod cases;
mod component;
mod config;
mod coverage;
mod deployers;
mod diff;
mod embed;
mod fix;
mod formats;
mod input;
mod limits;
mod manual;
mod preview;
mod progress;
mod recordings;
mod references;
mod rendering;
mod routers;
mod rules;
mod serve;
mod traffic;
mod upgrade;
mod why;
mod wrong_types;
