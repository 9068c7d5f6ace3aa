//! Files that are written whole or not at all.
//!
//! A regular file is written under a temporary name and then renamed. A pipe, a device or an open
//! descriptor cannot be replaced, so it is written directly, or copied to if the writer has to seek.

mod target;

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use self::target::Target;
use crate::failure::{Failure, Result};
use crate::interrupt;

/// A file that is being written. Dropping it leaves the old one as it was.
pub struct OutputFile {
    file: File,
    /// The temporary name and the final one, for a regular file.
    rename: Option<(TempPath, PathBuf)>,
    /// The stream that gets the contents in the end, if `file` only stands in for it.
    copy_to: Option<File>,
    /// As the user wrote it.
    path: PathBuf,
}

impl OutputFile {
    pub fn create(path: &Path) -> Result<Self> {
        let direct = |file| Self { file, rename: None, copy_to: None, path: path.into() };
        let opened = Target::of(path).and_then(|target| match target {
            Target::File(target) => Self::beside(target, path),
            Target::Descriptor(number) => target::duplicate(number).map(direct),
            Target::Stream(stream) => File::options().append(true).open(stream).map(direct),
        });
        opened.map_err(|error| cannot_write(path, error))
    }

    /// For a writer that has to go back. A stream cannot, so it gets everything at the end, from a
    /// temporary file.
    pub fn create_seekable(path: &Path) -> Result<Self> {
        let output = Self::create(path)?;
        if output.rename.is_some() {
            return Ok(output);
        }
        let file = tempfile::tempfile().map_err(|error| cannot_write(path, error))?;
        Ok(Self { file, copy_to: Some(output.file), ..output })
    }

    /// For new contents of a file that has just been read, which a stream cannot take.
    pub fn rewrite(path: &Path) -> Result<Self> {
        let target = fs::canonicalize(path).ok().filter(|target| target.is_file());
        let target = target.ok_or_else(|| {
            Failure::file(path, "is not a regular file; `-` formats standard input")
        })?;
        Self::beside(target, path).map_err(|error| cannot_write(path, error))
    }

    /// Starts a temporary file in the folder of `target`, with the old file's owner and permissions.
    fn beside(target: PathBuf, path: &Path) -> io::Result<Self> {
        let old = fs::metadata(&target).ok();
        if let Some(old) = &old {
            if old.permissions().readonly() {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
            }
            // A rename needs only permission for the folder, so check that the file may be written.
            File::options().write(true).open(&target)?;
        }
        let create = || {
            let mut builder = tempfile::Builder::new();
            builder
                .prefix(".dice-")
                .make_in(target::folder_of(&target), |path| File::create_new(path))
        };
        let (file, temporary) = interrupt::with_cleanup(create)?.into_parts();
        if let Some(old) = &old {
            keep_owner(&file, old);
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { file, rename: Some((temporary, target)), copy_to: None, path: path.into() })
    }

    pub fn write_with(&mut self, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result {
        write(&mut self.file).map_err(|error| cannot_write(&self.path, error))
    }

    /// Writes the whole file, and puts it in place.
    pub fn save(mut self, bytes: &[u8]) -> Result {
        self.write_with(|file| file.write_all(bytes))?;
        self.commit()
    }

    /// Puts the file in place of the old one.
    pub fn commit(mut self) -> Result {
        if let Some(mut stream) = self.copy_to.take() {
            self.write_with(|file| {
                file.rewind()?;
                io::copy(file, &mut stream).map(drop)
            })?;
        }
        let Some((temporary, target)) = self.rename else { return Ok(()) };
        let renamed = self.file.sync_all().and_then(|()| Ok(temporary.persist(target)?));
        renamed.map_err(|error| cannot_write(&self.path, error))
    }
}

/// As far as the system allows: only root can give a file away, and others may set the group.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, None, Some(old.gid()));
    _ = fchown(file, Some(old.uid()), None);
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}

fn cannot_write(path: &Path, error: io::Error) -> Failure {
    // The message may end with the temporary file's name, which would mean nothing to the user.
    let cause = error.to_string();
    Failure::file(
        path,
        format!("cannot be written: {}", cause.split(" at path ").next().unwrap_or(&cause)),
    )
}

/// Whether the path is another name for standard output, such as `/dev/stdout`.
pub fn leads_to_stdout(path: &Path) -> bool {
    matches!(Target::of(path), Ok(Target::Descriptor(1)))
}

/// Refuses to write over the file that is being read.
pub fn refuse_to_overwrite(source: Option<&Path>, output: &Path) -> Result {
    match (source.map(fs::canonicalize), fs::canonicalize(output)) {
        (Some(Ok(source)), Ok(target)) if source == target => Err(Failure::Usage(format!(
            "{} is the source; write to another file",
            output.display()
        ))),
        _ => Ok(()),
    }
}
