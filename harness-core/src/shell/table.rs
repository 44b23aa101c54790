//! Finds one program's section in an embedded data file, at no cost at start-up.

/// A power of two, and at least twice the names of the largest file.
const SLOTS: usize = 1024;

/// A text of sections, each under a `[name other-name]` line, indexed at compile time.
#[derive(Debug)]
pub struct Table {
    text: &'static str,
    /// An open-addressed hash table of the offsets of names; 0 is a free slot.
    slots: [u16; SLOTS],
}

impl Table {
    /// Indexes `text`. Use it in a `static`, where a text that is too large fails the build.
    pub const fn new(text: &'static str) -> Table {
        let bytes = text.as_bytes();
        assert!(bytes.len() <= u16::MAX as usize, "offsets must fit a slot: split the file");
        let mut slots = [0; SLOTS];
        let (mut at, mut names, mut is_heading) = (1, 0, false);
        while at < bytes.len() {
            let previous = bytes[at - 1];
            if previous == b'[' && (at == 1 || bytes[at - 2] == b'\n') {
                is_heading = true;
            } else if previous == b']' {
                is_heading = false;
            }
            if is_heading && ends_name(previous) && !ends_name(bytes[at]) {
                names += 1;
                assert!(names <= SLOTS / 2, "half of the slots must stay free: split the file");
                let mut slot = first_slot(bytes, at);
                while slots[slot] != 0 {
                    slot = (slot + 1) % SLOTS;
                }
                slots[slot] = at as u16;
            }
            at += 1;
        }
        Table { text, slots }
    }

    /// The lines of the section for `name`, without comments and blank lines.
    pub fn section(
        &self,
        name: &str,
    ) -> Option<impl Iterator<Item = &'static str> + Clone + use<>> {
        if name.is_empty() || name.bytes().any(ends_name) {
            return None;
        }
        let (text, first) = (self.text, first_slot(name.as_bytes(), 0));
        let rest = (first..)
            .map(|slot| usize::from(self.slots[slot % SLOTS]))
            .take_while(|offset| *offset != 0)
            .filter_map(|offset| text[offset..].strip_prefix(name))
            .find(|rest| rest.bytes().next().is_some_and(ends_name))?;
        let lines = rest.split_once(']')?.1.lines().take_while(|line| !line.starts_with('['));
        Some(lines.filter(|line| !line.is_empty() && !line.starts_with('#')))
    }

    /// Every name that has a section.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        let offsets = self.slots.iter().filter(|offset| **offset != 0);
        let rests = offsets.map(|offset| &self.text[usize::from(*offset)..]);
        rests.filter_map(|rest| rest.split([' ', '\r', '\n', ']']).next())
    }
}

const fn ends_name(byte: u8) -> bool {
    matches!(byte, b' ' | b'\r' | b'\n' | b'[' | b']')
}

/// FNV-1a of the name that starts at `at`.
const fn first_slot(bytes: &[u8], mut at: usize) -> usize {
    let mut hash: u32 = 0x811c_9dc5;
    while at < bytes.len() && !ends_name(bytes[at]) {
        hash = (hash ^ bytes[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash as usize % SLOTS
}
