//! The protocol layer. It stores documents, converts positions and carries messages.

mod capabilities;
mod convert;
mod handlers;
mod state;
mod transport;

pub use convert::publishable;

/// Serves on standard input and output until told to exit or the client goes, and returns the exit
/// status.
pub fn serve() -> std::io::Result<u8> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let status = runtime.block_on(transport::run());
    // A read of standard input, or some odds, may still be under way.
    runtime.shutdown_background();
    Ok(status)
}
