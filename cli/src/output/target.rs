//! What a path that is to be written leads to.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub(super) enum Target {
    /// A regular file, which may not exist yet, by a path that is no symbolic link.
    File(PathBuf),
    /// One of this program's descriptors.
    Descriptor(i32),
    /// A pipe, a device or another program's descriptor.
    Stream(PathBuf),
}

impl Target {
    /// Follows links one at a time, since the last may dangle, and one on the way may name a
    /// descriptor.
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut path = path.to_owned();
        loop {
            if let Some(descriptor) = Self::descriptor(&path) {
                return Ok(descriptor);
            }
            // A circle of links is an error here, which is what ends this loop.
            match fs::metadata(&path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ if path.is_symlink() => path = folder_of(&path).join(fs::read_link(&path)?),
                Ok(found) if !found.is_file() => return Ok(Self::Stream(path)),
                _ => return Ok(Self::File(path)),
            }
        }
    }

    /// `/dev/fd/N` by any name of that folder, which is where `/dev/stdout` leads, or the like in
    /// Linux's `/proc`.
    fn descriptor(path: &Path) -> Option<Self> {
        let number: u16 = path.file_name()?.to_str()?.parse().ok()?;
        let folder = fs::canonicalize(folder_of(path)).ok()?;
        if fs::canonicalize("/dev/fd").is_ok_and(|own| own == folder) {
            return Some(Self::Descriptor(number.into()));
        }
        (folder.starts_with("/proc") && folder.ends_with("fd")).then(|| Self::Stream(path.into()))
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// Writes go on from where the descriptor stands, so that `>> log` keeps what the log holds.
#[cfg(unix)]
pub(super) fn duplicate(descriptor: i32) -> io::Result<File> {
    let copy = filedescriptor::FileDescriptor::dup(&descriptor).and_then(|copy| copy.as_file());
    copy.map_err(|_| io::Error::other("the descriptor is not open"))
}

#[cfg(not(unix))]
pub(super) fn duplicate(_: i32) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
