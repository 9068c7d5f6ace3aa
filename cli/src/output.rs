//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::failure::{Failure, Result};
use crate::interrupt;

/// A file under a temporary name. Dropping it leaves the old one as it was.
pub struct Replacement {
    pub file: File,
    /// The temporary name and the final one. A device or a pipe is written directly.
    rename: Option<(TempPath, PathBuf)>,
    path: PathBuf,
}

impl Replacement {
    pub fn create(path: &Path) -> Result<Self> {
        Self::open(path).map_err(|error| cannot_write(path, error))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Self {
                file: File::options().write(true).open(path)?,
                rename: None,
                path: path.into(),
            });
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        // Through any link, so that the link stays one.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let folder =
            target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let create = || {
            tempfile::Builder::new().prefix(".dice-").make_in(folder, |path| File::create_new(path))
        };
        let (file, temporary) = interrupt::with_cleanup(create)?.into_parts();
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { file, rename: Some((temporary, target)), path: path.into() })
    }

    pub fn failure(&self, error: io::Error) -> Failure {
        cannot_write(&self.path, error)
    }

    /// Writes the rest, and puts the file in place.
    pub fn commit(mut self, rest: &[u8]) -> Result {
        let written = self.file.write_all(rest).and_then(|()| match self.rename {
            Some((temporary, target)) => {
                self.file.sync_all().and_then(|()| Ok(temporary.persist(target)?))
            }
            None => Ok(()),
        });
        written.map_err(|error| cannot_write(&self.path, error))
    }
}

fn cannot_write(path: &Path, error: io::Error) -> Failure {
    // The system's own words may name the temporary file.
    let cause = error.to_string();
    Failure::file(
        path,
        format!("cannot be written: {}", cause.split(" at path ").next().unwrap_or(&cause)),
    )
}

/// Refuses to write over the file that is being read.
pub fn spare_source(source: Option<&Path>, output: &Path) -> Result {
    match (source.map(fs::canonicalize), fs::canonicalize(output)) {
        (Some(Ok(source)), Ok(target)) if source == target => Err(Failure::Usage(format!(
            "{} is the source; write to another file",
            output.display()
        ))),
        _ => Ok(()),
    }
}
