//! Instruction sets, and loops over lanes that are compiled for each of them.

use fearless_simd::Level;

use super::lanes::{Lane, STRIDE};

/// An instruction set that this processor has.
#[derive(Debug, Clone, Copy)]
pub struct SimdLevel(pub(crate) Level);

/// Evaluates `$body` with `$simd` bound to the token of a [`SimdLevel`], in code that is compiled
/// for that level.
///
/// Each level is one more copy of every kernel to build. So on x86-64, this leaves out the level
/// between the baseline and AVX2, which `fearless_simd::dispatch!` would add.
macro_rules! dispatch {
    ($level:expr, $simd:pat => $body:expr) => {{
        let level: fearless_simd::Level = $level.0;
        #[cfg(target_arch = "x86_64")]
        let result = if let Some(token) = level.as_avx512() {
            dispatch!(@with token, $simd => $body)
        } else if let Some(token) = level.as_avx2() {
            dispatch!(@with token, $simd => $body)
        } else {
            let token = level.as_sse2().expect("every x86-64 processor has SSE2");
            dispatch!(@with token, $simd => $body)
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!(level, $simd => $body);
        result
    }};
    (@with $token:ident, $simd:pat => $body:expr) => {
        fearless_simd::Simd::vectorize($token, #[inline(always)] || {
            let $simd = $token;
            $body
        })
    };
}
pub(crate) use dispatch;

impl SimdLevel {
    /// The fastest one.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// All of them, fastest first. Every level gives the same results.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels = [
            best.as_avx512().map(Level::Avx512),
            best.as_avx2().map(Level::Avx2),
            Some(Level::baseline()),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [Some(best)];
        levels.into_iter().flatten().map(Self).collect()
    }

    /// Such as `avx512`, `avx2` or `neon`.
    pub fn name(self) -> String {
        format!("{:?}", self.0).split('(').next().unwrap_or_default().to_lowercase()
    }

    /// The smallest and the largest of some integers, of which there is at least one.
    #[inline(never)]
    pub(crate) fn range<L: Lane + Ord>(self, values: &[L]) -> (L, L) {
        dispatch!(self, _ => {
            let (mut low, mut high) = (values[0], values[0]);
            for &value in values {
                (low, high) = (low.min(value), high.max(value));
            }
            (low, high)
        })
    }
}

/// What a loop reads: a slice, a [`Splat`], or a tuple of them.
pub(crate) trait Source: Copy {
    type Item;

    /// Cutting each slice to the length of the loop lets the optimiser drop its bounds checks.
    fn cut(self, len: usize) -> Self;
    fn at(self, lane: usize) -> Self::Item;
}

impl<L: Copy> Source for &[L] {
    type Item = L;

    #[inline(always)]
    fn cut(self, len: usize) -> Self {
        &self[..len]
    }
    #[inline(always)]
    fn at(self, lane: usize) -> L {
        self[lane]
    }
}

/// The same constant in every lane.
#[derive(Clone, Copy)]
pub(crate) struct Splat<L>(pub L);

impl<L: Copy> Source for Splat<L> {
    type Item = L;

    #[inline(always)]
    fn cut(self, _: usize) -> Self {
        self
    }
    #[inline(always)]
    fn at(self, _: usize) -> L {
        self.0
    }
}

macro_rules! tuple_source {
    ($($name:ident $index:tt),+) => {
        impl<$($name: Source),+> Source for ($($name),+) {
            type Item = ($($name::Item),+);

            #[inline(always)]
            fn cut(self, len: usize) -> Self {
                ($(self.$index.cut(len)),+)
            }
            #[inline(always)]
            fn at(self, lane: usize) -> Self::Item {
                ($(self.$index.at(lane)),+)
            }
        }
    };
}
tuple_source!(A 0, B 1);
tuple_source!(A 0, B 1, C 2);

/// Runs loops over the first `len` lanes of some columns, and on to the end of that stride.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pass {
    pub simd: SimdLevel,
    pub len: usize,
}

impl Pass {
    /// How many lanes a loop touches.
    #[inline(always)]
    pub fn padded_len(self) -> usize {
        self.len.div_ceil(STRIDE) * STRIDE
    }

    /// Writes a function of the source to each lane of `out`, in a loop that vectorises.
    #[inline(always)]
    pub fn map<S: Source, R>(self, out: &mut [R], source: S, function: impl Fn(S::Item) -> R) {
        dispatch!(self.simd, _ => {
            // The function moves to a local for the optimiser's sake. Otherwise it has to assume
            // that each store changes what the function has captured, and it cannot vectorise.
            let (len, function) = (self.padded_len(), function);
            let source = source.cut(len);
            for (lane, out) in (0..len).zip(&mut out[..len]) {
                *out = function(source.at(lane));
            }
        });
    }
}
