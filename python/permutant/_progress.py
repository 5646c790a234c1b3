"""The progress bar."""

import sys

from tqdm import tqdm


class ProgressBar:
    """A bar that appears after a second, on a terminal or in a notebook, and is erased when closed."""

    def __init__(self, is_enabled: bool = True) -> None:
        is_interactive = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._bar = tqdm(
            total=1.0,
            delay=1,
            miniters=0,
            leave=False,
            bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}",
            disable=not (is_enabled and is_interactive),
        )

    def update(self, stage: str, fraction: float) -> None:
        """Show that `fraction` of `stage` is complete."""
        self._bar.desc = stage
        self._bar.n = fraction
        self._bar.update(0)

    def close(self) -> None:
        """Erase the bar."""
        self._bar.close()
