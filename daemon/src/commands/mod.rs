//! A file for each command.

mod doctor;
mod run;
mod serve;
mod status;

pub use doctor::doctor;
pub use run::run;
pub use serve::serve;
pub use status::status;

/// Unlike `print!`, it does not panic when the reader has gone, as `head` does.
pub fn print(text: &str) {
    let _ = std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes());
}
