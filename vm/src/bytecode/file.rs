//! The `.dicec` file. `docs/dicec.md` gives the layout.

use super::encoding::{Malformed, Operand, Reader, encode_section};
use super::{Flaw, Input, Op, Program, VerifyError};
use crate::Limits;

/// The first bytes of every `.dicec` file. No source text starts with them: they are not UTF-8.
pub const MAGIC: &[u8; 8] = b"\x89DICEC\r\n";

/// The version that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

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

/// What a program was compiled from. The VM stores it and never looks inside.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Origin {
    pub options: String,
    pub source: String,
}

/// A `.dicec` file whose checksum is right, and whose code is yet to be verified.
#[derive(Debug)]
pub struct Container<'a> {
    pub origin: Origin,
    program: &'a [u8],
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
        Ok(Self { origin: Origin::decode(&mut reader)?, program: reader.0 })
    }

    /// Decodes and verifies the code.
    pub fn program(&self, limits: Limits) -> Result<Program, LoadError> {
        let mut reader = Reader(self.program);
        let inputs = Operand::decode(&mut reader)?;
        let outputs = Operand::decode(&mut reader)?;
        let mut code = Reader(reader.section()?);
        if !reader.0.is_empty() {
            return Err(LoadError::Malformed);
        }
        if code.0.len() > limits.code_bytes {
            return Err(VerifyError { flaw: Flaw::TooLarge(limits.code_bytes), at: 0 }.into());
        }
        let mut ops = Vec::new();
        while !code.0.is_empty() {
            ops.push(Op::decode(&mut code)?);
        }
        Ok(Program::new(inputs, outputs, ops, limits)?)
    }

    /// The bytes of a `.dicec` file, in which the inputs have these defaults.
    pub fn write(program: &Program, defaults: &[i64], origin: &Origin) -> Vec<u8> {
        let mut body = Vec::new();
        origin.encode(&mut body);
        let inputs = program.inputs().iter().zip(defaults);
        let inputs = inputs.map(|(input, &default)| Input { default, ..input.clone() });
        inputs.collect::<Box<[_]>>().encode(&mut body);
        Box::<[_]>::from(program.outputs()).encode(&mut body);
        encode_section(program.code(), &mut body);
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
