//! The protocol layer. It stores documents, converts positions and carries messages.

mod capabilities;
mod configure;
mod convert;
mod frames;
mod handlers;
mod incoming;
mod pool;
mod replies;
mod revision;
mod settings;
mod state;
mod tokens;
mod transport;
mod uri;

pub use convert::publishable;

/// How long work that is nearly done may hold up a shutdown, and then the exit.
const GRACE: std::time::Duration = std::time::Duration::from_millis(500);

/// Serves on standard input and output until told to exit or the client goes. Returns whether the
/// client asked for a shutdown first, as it should.
pub fn serve() -> std::io::Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    runtime.block_on(transport::run())
}
