//! The `.dicec` file. `docs/dicec.md` gives the layout.
//!
//! It has two versions. That of the format covers the header, the options and the source, which
//! every later release has to read. That of the code covers all the rest, which a reader that has
//! another version skips without decoding it.

use super::encoding::{Malformed, Operand, Reader, encode_section};
use super::{Annotations, CompileLimits, Flaw, Input, Op, Program, VerifyError};
use crate::Limits;

/// The first bytes of every `.dicec` file. No source text starts with them: they are not UTF-8.
pub const MAGIC: &[u8; 8] = b"\x89DICEC\r\n";

/// The version that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

/// The version of the code that this build writes, and the only one that it runs.
///
/// Raise it with any change to the instructions or their meaning, or to the code that the compiler
/// emits for a source. Otherwise files that were stored before the change would count as damaged.
pub const CODE_VERSION: u32 = 4;

const HEADER: usize = MAGIC.len() + 4 + 4;
const CHECKSUM: usize = 4;

/// Why a `.dicec` file was refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("this is not a compiled dice file")]
    Foreign,
    #[error("the file is truncated")]
    Truncated,
    #[error("the file is damaged: its checksum does not match")]
    Checksum,
    #[error("the file is damaged: its contents cannot be decoded")]
    Malformed,
    #[error("the file has the newer format version {0}; this build reads up to {FORMAT_VERSION}")]
    Newer(u32),
    #[error("the file holds another version of code, so its source has to be compiled")]
    OtherCode,
    #[error("the file is larger than the limit of {0} bytes")]
    TooLarge(usize),
    #[error("the file holds invalid code: {0}")]
    Invalid(#[from] VerifyError),
}

impl From<Malformed> for LoadError {
    fn from(_: Malformed) -> Self {
        Self::Malformed
    }
}

/// A `.dicec` file whose checksum is right, and whose code is yet to be decoded and verified.
#[derive(Debug)]
pub struct Container<'a> {
    /// What the code was compiled from. The VM never looks inside these.
    pub options: &'a str,
    pub source: &'a str,
    /// What follows the version of the code, if that is [`CODE_VERSION`].
    code: Option<&'a [u8]>,
}

impl<'a> Container<'a> {
    pub fn open(bytes: &'a [u8], limits: &Limits) -> Result<Self, LoadError> {
        if bytes.is_empty() || !bytes.iter().zip(MAGIC).all(|(byte, magic)| byte == magic) {
            return Err(LoadError::Foreign);
        }
        if bytes.len() > limits.file_bytes {
            return Err(LoadError::TooLarge(limits.file_bytes));
        }
        let number_at = |at: usize| {
            let number = bytes.get(at..).and_then(<[u8]>::first_chunk);
            number.map(|number| u32::from_le_bytes(*number)).ok_or(LoadError::Truncated)
        };
        let version = number_at(MAGIC.len())?;
        let end = HEADER.saturating_add(number_at(MAGIC.len() + 4)? as usize);
        if version > FORMAT_VERSION {
            return Err(LoadError::Newer(version));
        }
        if number_at(end)? != crc32fast::hash(&bytes[..end]) || bytes.len() != end + CHECKSUM {
            return Err(LoadError::Checksum);
        }
        if version == 0 {
            return Err(LoadError::Malformed);
        }
        let mut reader = Reader(&bytes[HEADER..end]);
        let (options, source) = (reader.text()?, reader.text()?);
        // Format 1 has no number for its code, which counts as version 1.
        let is_current = version > 1 && u32::decode(&mut reader)? == CODE_VERSION;
        Ok(Self { options, source, code: is_current.then_some(reader.0) })
    }

    /// Whether compiling the source under these limits should give the stored code.
    #[inline]
    pub fn has_code_for(&self, limits: &Limits) -> Result<bool, LoadError> {
        let Some(code) = self.code else { return Ok(false) };
        if self.source.len() > limits.source_bytes {
            return Ok(false);
        }
        Ok(Option::decode(&mut Reader(code))? == CompileLimits::unless_default(limits))
    }

    /// Decodes the code, and verifies it to be run under these limits.
    pub fn program(&self, limits: Limits) -> Result<(Program, Annotations), LoadError> {
        let mut reader = Reader(self.code.ok_or(LoadError::OtherCode)?);
        Option::<CompileLimits>::decode(&mut reader)?;
        let annotations = Annotations::decode(&mut reader)?;
        let inputs = Operand::decode(&mut reader)?;
        let outputs: Box<[_]> = Operand::decode(&mut reader)?;
        let texts = Operand::decode(&mut reader)?;
        let code = reader.section()?;
        if !reader.0.is_empty() || !annotations.fit(self.source, outputs.len()) {
            return Err(LoadError::Malformed);
        }
        if code.len() > limits.code_bytes {
            return Err(VerifyError { flaw: Flaw::TooLarge(limits.code_bytes), at: 0 }.into());
        }
        // Most instructions take two or three bytes.
        let (mut ops, mut rest) = (Vec::with_capacity((code.len() / 2).min(1 << 10)), Reader(code));
        while !rest.0.is_empty() {
            ops.push(Op::decode(&mut rest)?);
        }
        Ok((Program::verified(inputs, outputs, texts, ops, limits)?, annotations))
    }

    /// The bytes of a `.dicec` file, in which the inputs have these defaults.
    pub fn write(
        options: &str,
        source: &str,
        program: &Program,
        annotations: &Annotations,
        defaults: &[i64],
    ) -> Vec<u8> {
        let mut body = Vec::new();
        encode_section(options.as_bytes(), &mut body);
        encode_section(source.as_bytes(), &mut body);
        CODE_VERSION.encode(&mut body);
        CompileLimits::unless_default(program.limits()).encode(&mut body);
        annotations.encode(&mut body);
        let inputs = program.inputs().iter().zip(defaults);
        let inputs = inputs.map(|(input, &default)| Input { default, ..input.clone() });
        inputs.collect::<Box<[_]>>().encode(&mut body);
        Box::<[_]>::from(program.outputs()).encode(&mut body);
        Box::<[_]>::from(program.texts()).encode(&mut body);
        encode_section(&program.code(), &mut body);
        Self::seal(&body)
    }

    /// Wraps any body in a header and a checksum. Fuzzers use it to reach the verifier.
    pub fn seal(body: &[u8]) -> Vec<u8> {
        let len = body.len() as u32;
        let mut bytes =
            [MAGIC, &FORMAT_VERSION.to_le_bytes()[..], &len.to_le_bytes(), body].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }
}

impl Program {
    /// Loads and verifies the code of a `.dicec` file, which has to have this build's version.
    pub fn load(bytes: &[u8], limits: Limits) -> Result<Self, LoadError> {
        Ok(Container::open(bytes, &limits)?.program(limits)?.0)
    }
}
