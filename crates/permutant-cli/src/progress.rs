//! The progress bar, which appears on standard error if that is a terminal.

use std::thread;
use std::time::Duration;

use console::Term;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use permutant::{Progress, Watcher};

const STEP_COUNT: u64 = 1000;
/// A shorter run shows no bar.
const DISPLAY_DELAY: Duration = Duration::from_millis(300);
const TICK_INTERVAL: Duration = Duration::from_millis(100);

/// Shows the current stage and its completed fraction, until it is dropped.
pub struct ProgressDisplay(ProgressBar);

impl ProgressDisplay {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar:.cyan/dim} {percent:>3}% {elapsed} ");
        let bar = ProgressBar::with_draw_target(Some(STEP_COUNT), ProgressDrawTarget::hidden())
            .with_style(style.expect("the template is valid").progress_chars("━╸─"))
            .with_message("working")
            .with_finish(ProgressFinish::AndClear);
        if Term::stderr().is_term() {
            let weak_bar = bar.downgrade();
            thread::spawn(move || {
                thread::sleep(DISPLAY_DELAY);
                if let Some(bar) = weak_bar.upgrade() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(TICK_INTERVAL);
                }
            });
        }
        Self(bar)
    }

    /// Hides the bar while `write` runs.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.0.suspend(write)
    }
}

impl Watcher for ProgressDisplay {
    fn progress(&self, Progress { stage, done }: Progress) {
        self.0.set_position((done * STEP_COUNT as f64) as u64);
        self.0.set_message(stage);
    }
}
