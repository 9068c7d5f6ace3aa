//! What a path that is to be written leads to.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub(super) enum Target {
    /// A regular file, which may not exist yet, by a path that is no symbolic link.
    File(PathBuf),
    /// A pipe, a device or one of this program's descriptors, open for writing.
    Stream(File),
}

impl Target {
    /// Follows links one at a time, since the last may dangle, and one on the way may name a
    /// descriptor.
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut path = path.to_owned();
        loop {
            if let Some(number) = descriptor_number(&path) {
                return open_descriptor(number, &path).map(Self::Stream);
            }
            // A circle of links is an error here, which is what ends this loop.
            match fs::metadata(&path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ if path.is_symlink() => path = folder_of(&path).join(fs::read_link(&path)?),
                Ok(found) if !found.is_file() => {
                    return File::options().write(true).open(path).map(Self::Stream);
                }
                _ => return Ok(Self::File(path)),
            }
        }
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// The N of `/dev/fd/N`, by any name of that folder. `/dev/stdout` is a link to such a path.
fn descriptor_number(path: &Path) -> Option<u32> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    (fs::canonicalize(folder_of(path)).ok()? == fs::canonicalize("/dev/fd").ok()?).then_some(number)
}

/// Writes go on from where the descriptor stands, so that `>> log` keeps what the log holds.
fn open_descriptor(number: u32, path: &Path) -> io::Result<File> {
    #[cfg(unix)]
    use std::os::fd::AsFd;
    match number {
        #[cfg(unix)]
        1 => io::stdout().as_fd().try_clone_to_owned().map(File::from),
        #[cfg(unix)]
        2 => io::stderr().as_fd().try_clone_to_owned().map(File::from),
        // Safe Rust can take up no other descriptor, so its file is opened afresh.
        _ => File::options().append(true).open(path),
    }
}
