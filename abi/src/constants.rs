//! Converts integers among which some are named constants.
//!
//! A value that is no constant passes unchanged, unless it would then read as one: a send to
//! `MPI_ANY_SOURCE` must not become a send to `MPI_PROC_NULL`. Such a value is *escaped* to a large
//! negative number, which every library rejects, and is restored on its way into an ABI where it
//! means nothing special. That carries a block size of 19 between vendors, although 19 is
//! `MPI_DISTRIBUTE_DFLT_DARG` in the canonical ABI.

#[derive(Clone, Copy)]
pub struct Pair {
    pub name: &'static str,
    pub canonical: i32,
    /// `None` where the ABI lacks the constant.
    pub encoded: Option<i32>,
}

/// One ABI's constants of one kind.
#[derive(Clone, Copy)]
pub struct Pairs(pub &'static [Pair]);

const ESCAPED_ZERO: i32 = i32::MIN + (1 << 20);
/// Escaped values lie this close to [`ESCAPED_ZERO`].
const ESCAPE_REACH: u32 = 1 << 19;
/// For a constant that the ABI lacks, and for what is too large to escape.
const INVALID: i32 = i32::MIN + 1;
/// No ABI gives this bit a meaning.
const INVALID_BIT: i32 = 1 << 30;

const fn escape(value: i32) -> i32 {
    if value.unsigned_abs() < ESCAPE_REACH { ESCAPED_ZERO + value } else { INVALID }
}

const fn unescape(value: i32) -> i32 {
    if value.abs_diff(ESCAPED_ZERO) < ESCAPE_REACH { value - ESCAPED_ZERO } else { value }
}

impl Pairs {
    #[inline(always)]
    pub const fn by_canonical(&self, canonical: i32) -> Option<&'static Pair> {
        let mut index = 0;
        while index < self.0.len() {
            if self.0[index].canonical == canonical {
                return Some(&self.0[index]);
            }
            index += 1;
        }
        None
    }

    #[inline(always)]
    pub const fn by_encoded(&self, encoded: i32) -> Option<&'static Pair> {
        let mut index = 0;
        while index < self.0.len() {
            if matches!(self.0[index].encoded, Some(value) if value == encoded) {
                return Some(&self.0[index]);
            }
            index += 1;
        }
        None
    }

    #[inline(never)]
    pub const fn encode(&self, canonical: i32) -> i32 {
        let plain = unescape(canonical);
        match self.by_canonical(canonical) {
            Some(Pair { encoded: Some(encoded), .. }) => *encoded,
            Some(_) => INVALID,
            None if self.by_encoded(plain).is_some() => escape(plain),
            None => plain,
        }
    }

    #[inline(never)]
    pub const fn decode(&self, encoded: i32) -> i32 {
        match self.by_encoded(encoded) {
            Some(pair) => pair.canonical,
            None if self.by_canonical(encoded).is_some() => escape(encoded),
            None => encoded,
        }
    }

    /// The same as the two above for pairs that the compiler knows, which it turns into a few comparisons.
    #[inline(always)]
    pub fn convert(&self, value: i32, is_encoding: bool) -> i32 {
        for pair in self.0 {
            match pair.encoded {
                Some(encoded) if is_encoding && value == pair.canonical => return encoded,
                Some(encoded) if !is_encoding && value == encoded => return pair.canonical,
                _ => {}
            }
        }
        if is_encoding { self.encode(value) } else { self.decode(value) }
    }

    pub(crate) const fn has(&self, name: &str) -> bool {
        let mut pairs = self.0;
        while let [pair, others @ ..] = pairs {
            // No other comparison of texts is constant.
            if pair.name.eq_ignore_ascii_case(name) {
                return true;
            }
            pairs = others;
        }
        false
    }

    pub const fn flags(&self) -> Flags {
        let (mut flags, mut index) = ([[0; 2]; _], 0);
        while index < self.0.len() {
            if let Some(encoded) = self.0[index].encoded {
                flags[index] = [self.0[index].canonical, encoded];
            }
            index += 1;
        }
        Flags(flags)
    }
}

/// Each bit in the canonical ABI and in another. With a fixed length, the compiler unrolls the conversion.
pub struct Flags([[i32; 2]; 9]);

impl Flags {
    #[inline(always)]
    pub fn convert(&self, bits: i32, is_encoding: bool) -> i32 {
        let (mut unknown, mut converted) = (bits, 0);
        for [canonical, encoded] in self.0 {
            let (from, to) = if is_encoding { (canonical, encoded) } else { (encoded, canonical) };
            unknown &= !from;
            converted |= to * i32::from(bits & from != 0);
        }
        if unknown == 0 { converted } else { converted | INVALID_BIT }
    }
}
