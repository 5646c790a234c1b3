//! String interning.

use std::hash::BuildHasher;
use std::ops::Index;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Assigns each distinct label an index, from 0 in order of first occurrence.
#[derive(Default)]
pub(crate) struct LabelInterner {
    text: String,
    spans: Vec<(usize, usize)>,
    indices: HashTable<u32>,
    hasher: RandomState,
}

impl LabelInterner {
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn intern(&mut self, label: &str) -> u32 {
        let Self { text, spans, indices, hasher } = self;
        let get_bytes = |index: &u32| &text.as_bytes()[spans[*index as usize].0..spans[*index as usize].1];
        let hash = hasher.hash_one(label.as_bytes());
        if let Some(&index) = indices.find(hash, |index| get_bytes(index) == label.as_bytes()) {
            return index;
        }
        let index = spans.len() as u32;
        indices.insert_unique(hash, index, |index| hasher.hash_one(get_bytes(index)));
        spans.push((text.len(), text.len() + label.len()));
        text.push_str(label);
        index
    }

    pub fn contains(&self, label: &str) -> bool {
        self.indices.find(self.hasher.hash_one(label.as_bytes()), |&index| &self[index as usize] == label).is_some()
    }
}

impl Index<usize> for LabelInterner {
    type Output = str;

    fn index(&self, index: usize) -> &str {
        &self.text[self.spans[index].0..self.spans[index].1]
    }
}
