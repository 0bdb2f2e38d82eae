//! The web platform: pages and frames, the event loop, and a folder of interfaces for each standard.
//!
//! A front end drives the engine through [`browser`], runs the [`event_loop`], and hears of all that happens through
//! [`browser::subscribe`]. An interface registers itself where it is written, so adding one takes a file and a `mod`
//! line: `tine_js` explains how, and [`dom::tree`] how to follow changes to the DOM.

#![forbid(unsafe_code)]
#![allow(clippy::upper_case_acronyms, reason = "interfaces keep the names that their standards give them")]

pub mod browser;
mod canvas;
mod clipboard;
mod compression;
mod console;
mod cookie_store;
mod crypto;
pub mod css;
pub mod cssom_view;
mod custom_elements;
pub mod dom;
pub mod editing;
mod encoding;
pub mod event_loop;
pub mod fetch;
pub mod file_api;
mod font_loading;
mod fullscreen;
pub mod geolocation;
mod geometry;
pub mod html;
pub mod indexed_db;
pub mod input;
mod intersection_observer;
mod notifications;
mod performance;
pub mod permissions;
mod prelude;
pub mod print;
mod resize_observer;
mod scheduling;
pub mod security;
mod storage_manager;
mod streams;
pub mod svg;
mod ui_events;
pub mod url_api;
mod wasm_streaming;
mod web_locks;
mod webidl;
pub mod websockets;
pub mod workers;
mod xhr;

pub use crypto::random_draws;
pub use intersection_observer::viewport_ratio;

/// Loads what any page may need and no page changes.
pub fn preload() {
    tine_net::preload();
    tine_layout::preload();
}

/// Does the work that every fork would otherwise start with, and ends the engine's threads and connections.
pub fn freeze() {
    workers::park_all();
    tine_net::stop();
    event_loop::freeze();
    let windows = browser::pages().into_iter().map(|page| page.main_frame.window());
    windows.filter_map(|window| window.own_realm()).for_each(tine_js::Realm::build_interfaces);
    dom::tree::collect_garbage();
}

/// Lets time go on after a [`freeze`], in a fork.
pub fn resume() {
    event_loop::resume();
    workers::resume_all();
}
