//! <https://chromedevtools.github.io/devtools-protocol/tot/Page/>

mod events;
mod navigation;
mod scripts;
