//! The private extension under the Python package. It converts values and supervises jobs; the logic is the library's.

mod callback;
mod errors;
mod functions;
mod keywords;
mod matching;
mod pickle;
mod problems;
mod ranking;
mod ratings;
mod report;
mod source;
mod supervisor;
mod thread_pool;

#[pyo3::pymodule]
mod _permutant {
    #[pymodule_export]
    use crate::functions::{choose_by_losses, diagnose_chains, run_command};
    #[pymodule_export]
    use crate::matching::best::list_best_matchings;
    #[pymodule_export]
    use crate::matching::request::{
        list_match_keywords, prepare_edges, prepare_matrix, prepare_score_table, prepare_vector_arrays,
        prepare_vector_tables,
    };
    #[pymodule_export]
    use crate::matching::result::MatchingResult;
    #[pymodule_export]
    use crate::problems::Problems;
    #[pymodule_export]
    use crate::ranking::request::{list_rank_keywords, prepare_ranking, simulate_ballots};
    #[pymodule_export]
    use crate::ranking::result::RankingResult;
    #[pymodule_export]
    use crate::ratings::{list_covariates, predict_matchups, sample_worths};
    #[pymodule_export]
    use crate::report::{Report, concatenate_tables, render_file, render_keywords};
    #[pymodule_export]
    use crate::source::Source;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
