"""Check that every crate in Cargo.lock can be used under a permissive licence: check_licenses.py"""

import json
import re
import subprocess
import sys
from pathlib import Path

ALLOWED_LICENSES = {
    "Apache-2.0",
    "Apache-2.0 WITH LLVM-exception",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "CC0-1.0",
    "ISC",
    "MIT",
    "Unicode-3.0",
    "Zlib",
}


def is_allowed(expression: str) -> bool:
    """Whether an SPDX expression can be satisfied by ALLOWED_LICENSES. Cargo's legacy `/` means OR.

    >>> [is_allowed(text) for text in ["MIT/GPL-3.0", "(GPL-3.0 OR MIT) AND Zlib", "MIT OR GPL-3.0 AND SSPL-1.0"]]
    [True, True, True]
    >>> [is_allowed(text) for text in ["GPL-3.0", "(MIT OR Zlib) AND GPL-3.0", "MIT AND (GPL-3.0 OR MPL-2.0)", ""]]
    [False, False, False, False]
    """
    if innermost := re.search(r"\(([^()]*)\)", expression):
        replacement = "MIT" if is_allowed(innermost[1]) else "NONE"
        return is_allowed(expression.replace(innermost[0], replacement))
    alternatives = re.split(r" OR |/", expression)
    return any(all(term.strip() in ALLOWED_LICENSES for term in terms.split(" AND ")) for terms in alternatives)


def main() -> bool:
    command = ["cargo", "metadata", "--format-version", "1", "--locked", "--all-features"]
    packages = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))["packages"]
    rejected = [package for package in packages if not is_allowed(package["license"] or "")]
    for package in rejected:
        print(f"{package['name']} {package['version']}: licence {package['license']!r} is not allowed")
    print(f"{len(packages) - len(rejected)} of {len(packages)} crates have an allowed licence")
    return not rejected


if __name__ == "__main__":
    sys.exit(not main())
