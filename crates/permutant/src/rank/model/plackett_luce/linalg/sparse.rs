//! Sparse Cholesky factorisation.

use std::sync::Arc;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SparseColMat;
use faer::sparse::linalg::cholesky::supernodal::SupernodalLltRef;
use faer::sparse::linalg::cholesky::{
    LltRef, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::{Conj, MatMut, Par, Side};

/// Limits on the entries of a factor, and on their squared number per column, which is about the work.
const MAX_ENTRY_COUNT: usize = 30_000_000;
const MAX_WORK: usize = 5_000_000_000;

/// The fill-reducing order and the factor's pattern, or `None` if the factor would be too dense.
pub fn analyze_pattern(matrix: &SparseColMat<u32, f64>) -> Option<Arc<SymbolicCholesky<u32>>> {
    let pattern =
        factorize_symbolic_cholesky(matrix.symbolic(), Side::Lower, SymmetricOrdering::Amd, Default::default()).ok()?;
    let entry_count = pattern.len_val();
    (entry_count <= MAX_ENTRY_COUNT && entry_count.pow(2) / matrix.nrows() <= MAX_WORK).then(|| Arc::new(pattern))
}

pub struct SparseFactor {
    pattern: Arc<SymbolicCholesky<u32>>,
    values: Vec<f64>,
}

impl SparseFactor {
    /// `None` if the matrix is not numerically positive definite.
    pub fn new(matrix: &SparseColMat<u32, f64>, pattern: Arc<SymbolicCholesky<u32>>) -> Option<Self> {
        let mut values = vec![0.0; pattern.len_val()];
        let mut buffer = MemBuffer::new(pattern.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default()));
        let stack = MemStack::new(&mut buffer);
        let regularization = Default::default();
        let matrix = matrix.as_ref();
        pattern
            .factorize_numeric_llt(
                &mut values,
                matrix,
                Side::Lower,
                regularization,
                Par::Seq,
                stack,
                Default::default(),
            )
            .ok()?;
        Some(Self { pattern, values })
    }

    pub fn solve(&self, vectors: MatMut<'_, f64>) {
        let mut buffer = MemBuffer::new(self.pattern.solve_in_place_scratch::<f64>(vectors.ncols(), Par::Seq));
        let factor = LltRef::new(&self.pattern, &self.values);
        factor.solve_in_place_with_conj(Conj::No, vectors, Par::Seq, MemStack::new(&mut buffer));
    }

    pub fn compute_log_determinant(&self) -> f64 {
        let log_diagonal: f64 = match self.pattern.raw() {
            SymbolicCholeskyRaw::Simplicial(pattern) => {
                pattern.col_ptr()[..pattern.ncols()].iter().map(|&start| self.values[start as usize].ln()).sum()
            }
            SymbolicCholeskyRaw::Supernodal(pattern) => {
                let factor = SupernodalLltRef::new(pattern, &self.values);
                let blocks = (0..pattern.n_supernodes()).map(|index| factor.supernode(index).val());
                blocks.flat_map(|block| (0..block.ncols()).map(move |column| block[(column, column)].ln())).sum()
            }
        };
        2.0 * log_diagonal
    }
}
