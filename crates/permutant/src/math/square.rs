//! A dense square matrix.

use std::ops::{Index, IndexMut};

/// A square matrix, stored row by row. `matrix[a]` is row `a`, so `matrix[a][b]` is one entry.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Square<T = f64> {
    size: usize,
    values: Vec<T>,
}

impl<T: Copy + Default> Square<T> {
    /// A matrix of zeros.
    pub fn zeros(size: usize) -> Self {
        // The zeros are written out. Adding to the system's shared page of zeros would stop every core, page by page.
        Self { size, values: std::iter::repeat_n(std::hint::black_box(T::default()), size * size).collect() }
    }

    /// The matrix whose entry `[a][b]` is `entry(a, b)`.
    pub fn from_fn(size: usize, mut entry: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(size * size);
        for a in 0..size {
            values.extend((0..size).map(|b| entry(a, b)));
        }
        Self { size, values }
    }

    /// The matrix with these values, row by row.
    ///
    /// # Panics
    /// Unless there are `size * size` of them.
    pub fn from_values(size: usize, values: Vec<T>) -> Self {
        assert_eq!(values.len(), size * size, "a square matrix needs size * size values");
        Self { size, values }
    }

    /// The rows and columns of `items`, in that order.
    pub fn select(&self, items: &[u32]) -> Self {
        Self::from_fn(items.len(), |a, b| self[items[a] as usize][items[b] as usize])
    }

    /// The number of rows, and of columns.
    pub fn size(&self) -> usize {
        self.size
    }

    /// All entries, row by row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// All entries, row by row.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// The rows, from the first.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, T> {
        self.values.chunks_exact(self.size.max(1))
    }
}

impl<T> Index<usize> for Square<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        &self.values[row * self.size..][..self.size]
    }
}

impl<T> IndexMut<usize> for Square<T> {
    #[inline]
    fn index_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.size..][..self.size]
    }
}

impl<T: Copy + Default + serde::Serialize> serde::Serialize for Square<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

impl<'de, T: Copy + Default + serde::Deserialize<'de>> serde::Deserialize<'de> for Square<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = Vec::<Vec<T>>::deserialize(deserializer)?;
        if rows.iter().any(|row| row.len() != rows.len()) {
            return Err(serde::de::Error::custom("the matrix is not square"));
        }
        Ok(Self { size: rows.len(), values: rows.concat() })
    }
}
