//! Which vector instructions to use, chosen at run time.

use std::sync::LazyLock;

pub use fearless_simd::Level;

/// Every level that this processor has, by name, from plain code to the widest vectors.
pub fn available_levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let vectors = [
        ("sse2", best.as_sse2().map(Level::Sse2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("avx512", best.as_avx512().map(Level::Avx512)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let vectors = [("native", Some(best))];
    let present = vectors.into_iter().filter_map(|(name, level)| Some((name, level?)));
    [("none", Level::fallback())].into_iter().chain(present).collect()
}

/// The widest level, or the one that the environment variable `PERMUTANT_SIMD` names.
pub fn selected_level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let wanted = std::env::var("PERMUTANT_SIMD").unwrap_or_default();
        available_levels().into_iter().find(|(name, _)| *name == wanted).map_or_else(Level::new, |(_, level)| level)
    });
    *LEVEL
}
