//! Maps the spellings of names to items.

use std::cmp::Reverse;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use crate::data::interner::LabelInterner;
use crate::io::words::{fold_name, normalize_name};

/// The items, under each spelling that has occurred.
#[derive(Default)]
pub(super) struct ItemNames {
    is_case_sensitive: bool,
    spellings: LabelInterner,
    usages: Vec<SpellingUsage>,
    /// Each item's spelling as a file declared it. No other declared name can be the same item.
    declared_spellings: Vec<Option<u32>>,
    /// The normalised spellings and their items, built only once a typed name occurs.
    keys: LabelInterner,
    key_items: Vec<u32>,
}

#[derive(Clone, Copy)]
struct SpellingUsage {
    item: u32,
    count: u64,
}

/// The final names.
pub(super) struct ResolvedNames {
    /// Each item's declared or most frequent spelling.
    pub items: Vec<String>,
    /// The other spellings that were merged with one of these.
    pub variants: Vec<String>,
}

impl ItemNames {
    pub fn new(is_case_sensitive: bool) -> Self {
        Self { is_case_sensitive, ..Self::default() }
    }

    pub fn item_count(&self) -> usize {
        self.declared_spellings.len()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.spellings.contains(name)
    }

    /// The item that a typed `name` refers to, or that a file declares by exactly that name.
    #[inline]
    pub fn intern(&mut self, name: &str, is_declared: bool) -> u32 {
        let spelling = self.spellings.intern(name) as usize;
        if spelling == self.usages.len() {
            self.add_spelling(spelling, is_declared);
        }
        let usage = &mut self.usages[spelling];
        usage.count += 1;
        usage.item
    }

    fn add_spelling(&mut self, spelling: usize, is_declared: bool) {
        let new_item = self.item_count() as u32;
        let mut item = new_item;
        if !is_declared || !self.key_items.is_empty() {
            if self.key_items.is_empty() {
                (0..spelling).for_each(|earlier| _ = self.intern_key(earlier, self.usages[earlier].item));
            }
            item = self.intern_key(spelling, new_item);
        }
        if item == new_item || (is_declared && self.declared_spellings[item as usize].is_some()) {
            item = new_item;
            self.declared_spellings.push(None);
        }
        if is_declared {
            self.declared_spellings[item as usize] = Some(spelling as u32);
        }
        self.usages.push(SpellingUsage { item, count: 0 });
    }

    /// The item of the first spelling with the same normalised key, which is `item` if there was none.
    fn intern_key(&mut self, spelling: usize, item: u32) -> u32 {
        let normalize = if self.is_case_sensitive { normalize_name } else { fold_name };
        let key = self.keys.intern(&normalize(&self.spellings[spelling])) as usize;
        self.key_items.resize(self.keys.len(), item);
        self.key_items[key]
    }

    /// How often each item was named.
    pub fn count_uses(&self) -> Vec<u64> {
        let mut counts = vec![0; self.item_count()];
        self.usages.iter().for_each(|usage| counts[usage.item as usize] += usage.count);
        counts
    }

    /// The typed names that occur only once, if most names occur often.
    pub fn find_suspected_typos(&self) -> Vec<&str> {
        let counts = self.count_uses();
        let are_most_frequent = 2 * counts.iter().filter(|&&count| count > 2).count() > counts.len();
        let is_suspect =
            |item: usize| are_most_frequent && counts[item] == 1 && self.declared_spellings[item].is_none();
        self.spellings().filter(|&(_, item)| is_suspect(item)).map(|(name, _)| name).collect()
    }

    /// Each spelling, with its item.
    pub fn spellings(&self) -> impl Iterator<Item = (&str, usize)> {
        self.usages.iter().enumerate().map(|(spelling, usage)| (&self.spellings[spelling], usage.item as usize))
    }

    pub fn finish(self) -> ResolvedNames {
        let mut items: Vec<String> = Vec::with_capacity(self.item_count());
        let mut variants = vec![];
        let sort_keys = self.usages.iter().zip(0..).map(|(&SpellingUsage { item, count }, spelling)| {
            (item as usize, self.declared_spellings[item as usize] != Some(spelling), Reverse(count), spelling as usize)
        });
        for (item, is_typed, _, spelling) in sort_keys.sorted_unstable() {
            let name = &self.spellings[spelling];
            let name = if is_typed { name.nfc().collect::<String>().split_whitespace().join(" ") } else { name.into() };
            match items.get(item) {
                None => items.push(name),
                Some(preferred) if *preferred != name => variants.push(name),
                Some(_) => {}
            }
        }
        ResolvedNames { items, variants }
    }
}
