//! Memory for tables of many megabytes, and reading it ahead.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;
use rayon::prelude::*;

use crate::{Error, Result};

/// Reads a slice straight through, which brings it into the cache far faster than random reads would.
#[inline(always)]
pub(crate) fn prefetch<T: Copy>(values: &[T]) {
    values.iter().step_by((64 / size_of::<T>()).max(1)).for_each(|&value| _ = std::hint::black_box(value));
}

/// A zeroed slice. A large one asks for huge pages, since faulting in small ones costs as much as filling them.
pub(crate) enum LargeBuffer<T> {
    Small(Vec<T>),
    Large(MmapMut),
}

impl<T: Pod> LargeBuffer<T> {
    const PAGE_BYTES: usize = 1 << 21;

    pub fn zeroed(length: usize) -> Result<Self> {
        let bytes = length * size_of::<T>();
        if bytes < 2 * Self::PAGE_BYTES {
            return Ok(Self::Small(vec![T::zeroed(); length]));
        }
        let refuse = |cause| Error::TooLarge(format!("an exact table of {} MiB does not fit: {cause}", bytes >> 20));
        let mut pages = MmapMut::map_anon(bytes).map_err(refuse)?;
        // Only a hint: small pages serve if the system declines.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        // Threads that met on a fresh page would wait for each other while it is cleared.
        pages.par_chunks_mut(Self::PAGE_BYTES).for_each(|page| page[page.len() / 2] = 0);
        Ok(Self::Large(pages))
    }
}

impl<T: Pod> Deref for LargeBuffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Small(values) => values,
            Self::Large(pages) => bytemuck::cast_slice(pages),
        }
    }
}

impl<T: Pod> DerefMut for LargeBuffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Small(values) => values,
            Self::Large(pages) => bytemuck::cast_slice_mut(pages),
        }
    }
}
