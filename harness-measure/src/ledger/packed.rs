//! The lists in the ledger's blobs. A row for each item would make a scan several times slower.
//!
//! A key is eight bytes, little-endian; every other number is LEB128, with 0 for unknown and
//! otherwise one more than its value. A list that is cut short ends at its last whole item.

use harness_adapters::port::transcript::{Time, Tokens};

/// One response: key, time, model, flags, and then five counts if it has any.
///
/// The flags are the three below, and above them the role.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spent {
    pub(crate) key: u64,
    pub(crate) time: Option<Time>,
    /// A place in the transcript's list of names, as `inline_role` is.
    pub(crate) model: Option<usize>,
    pub(crate) is_unfinished: bool,
    pub(crate) is_inline_agent: bool,
    pub(crate) inline_role: Option<usize>,
    pub(crate) tokens: Option<Tokens>,
}

const IS_INLINE_AGENT: u64 = 1;
const HAS_TOKENS: u64 = 2;
const IS_UNFINISHED: u64 = 4;
const ROLE_SHIFT: u32 = 3;

/// An occasion on which a rule applied: key, time, turn, whether it was broken, and the call's id.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mark<'a> {
    pub(crate) key: u64,
    pub(crate) time: Option<Time>,
    pub(crate) turn: u32,
    pub(crate) is_violation: bool,
    /// Kept for violations only; empty for none.
    pub(crate) call: &'a str,
}

/// A list of one kind of item.
#[derive(Debug, Clone, Default)]
pub(crate) struct Packed(pub(super) Vec<u8>);

impl Packed {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// At most how many items it has.
    pub(crate) fn most_items(&self) -> usize {
        self.0.len() / 16
    }

    /// Its length in bytes.
    pub(crate) fn size(&self) -> usize {
        self.0.len()
    }

    /// The list as it was when it had `size` bytes.
    pub(crate) fn first(&self, size: usize) -> Option<Packed> {
        Some(Packed(self.0.get(..size)?.to_vec()))
    }

    pub(crate) fn of_keys(keys: &[u64]) -> Packed {
        Packed(keys.iter().flat_map(|key| key.to_le_bytes()).collect())
    }

    fn push_key(&mut self, key: u64) {
        self.0.extend(key.to_le_bytes());
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = u64> {
        self.0.as_chunks().0.iter().copied().map(u64::from_le_bytes)
    }

    pub(crate) fn push_spent(&mut self, spent: Spent) {
        self.push_key(spent.key);
        self.push_time(spent.time);
        self.push_number(spent.model.map_or(0, |model| model as u64 + 1));
        self.push_number(
            (u64::from(spent.is_inline_agent) * IS_INLINE_AGENT)
                | (u64::from(spent.tokens.is_some()) * HAS_TOKENS)
                | (u64::from(spent.is_unfinished) * IS_UNFINISHED)
                | (spent.inline_role.map_or(0, |role| role as u64 + 1) << ROLE_SHIFT),
        );
        if let Some(Tokens { input, output, cache_read, cache_write, cache_write_hour }) =
            spent.tokens
        {
            for count in [input, output, cache_read, cache_write, cache_write_hour] {
                self.push_number(count);
            }
        }
    }

    pub(crate) fn responses(&self) -> impl Iterator<Item = Spent> {
        let mut rest = Rest(&self.0);
        std::iter::from_fn(move || {
            let (key, time) = (rest.key()?, rest.time()?);
            let (model, flags) = ((rest.number()? as usize).checked_sub(1), rest.number()?);
            let tokens = match flags & HAS_TOKENS {
                0 => None,
                _ => Some(Tokens {
                    input: rest.number()?,
                    output: rest.number()?,
                    cache_read: rest.number()?,
                    cache_write: rest.number()?,
                    cache_write_hour: rest.number()?,
                }),
            };
            Some(Spent {
                key,
                time,
                model,
                is_unfinished: flags & IS_UNFINISHED != 0,
                is_inline_agent: flags & IS_INLINE_AGENT != 0,
                inline_role: ((flags >> ROLE_SHIFT) as usize).checked_sub(1),
                tokens,
            })
        })
    }

    pub(crate) fn push_mark(&mut self, mark: Mark) {
        self.push_key(mark.key);
        self.push_time(mark.time);
        self.push_number(mark.turn.into());
        self.push_number(mark.is_violation.into());
        self.push_number(mark.call.len() as u64);
        self.0.extend(mark.call.as_bytes());
    }

    pub(crate) fn marks(&self) -> impl Iterator<Item = Mark<'_>> {
        let mut rest = Rest(&self.0);
        std::iter::from_fn(move || {
            let (key, time, turn) = (rest.key()?, rest.time()?, rest.number()? as u32);
            Some(Mark { key, time, turn, is_violation: rest.number()? != 0, call: rest.text()? })
        })
    }

    fn push_time(&mut self, time: Option<Time>) {
        self.push_number(time.and_then(|time| u64::try_from(time).ok()).map_or(0, |time| time + 1));
    }

    fn push_number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }
}

/// What is yet to be read of a list.
struct Rest<'a>(&'a [u8]);

impl<'a> Rest<'a> {
    fn key(&mut self) -> Option<u64> {
        let (key, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(u64::from_le_bytes(*key))
    }

    fn time(&mut self) -> Option<Option<Time>> {
        Some(self.number()?.checked_sub(1).map(|time| time as Time))
    }

    fn text(&mut self) -> Option<&'a str> {
        let length = self.number()? as usize;
        str::from_utf8(self.0.split_off(..length)?).ok()
    }

    /// The `leb128` crate reads through `io::Read`, which is slower, and every report reads every number.
    fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.0.split_off_first()?;
            number |= u64::from(byte & 0x7F) << shift;
            if *byte < 0x80 {
                return Some(number);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn responses_come_back_as_they_went_in_and_a_cut_list_ends_early() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut count = || random.u64(..) >> random.u32(..64);
        let responses = Vec::from_iter((0..200).map(|place| Spent {
            key: count(),
            time: (place % 3 > 0).then(|| (count() >> 2) as Time),
            model: (place % 5 > 0).then_some(place),
            is_unfinished: place % 11 == 0,
            is_inline_agent: place % 2 == 0,
            inline_role: (place % 4 == 0).then_some(place),
            tokens: (place % 7 > 0).then(|| Tokens {
                input: count(),
                cache_write_hour: count(),
                ..Tokens::default()
            }),
        }));
        let mut packed = Packed::default();
        responses.iter().for_each(|spent| packed.push_spent(*spent));
        assert_eq!(format!("{:?}", Vec::from_iter(packed.responses())), format!("{responses:?}"));

        packed.0.pop();
        assert_eq!(packed.responses().count(), 199);
    }
}
