"""Bounds on what we accept, each well above anything real. docs/reference/limits.md lists them."""

MB = 1024 * 1024

REPLY_BYTES = 64 * MB  # A page of 100 releases, each at GitHub's cap, is about 13 MB.
REDIRECTS = 5
PAGES = 200  # GitHub itself stops at 10,000 releases, which is 100 pages.
NOTES_CHARACTERS = 2_000_000
NOTES_FILES = 500  # Those that one pattern matches.
NESTING = 40  # Markdown block levels; a list inside a list takes two.
FILE_BYTES = 32 * MB
SCANNED_FILES = 200_000
WHEEL_BYTES = 3072 * MB  # Only for a host that ignores range requests.
UNASKED_WHEEL_BYTES = 64 * MB  # The same, for a package that does not say `inspect: true`.
WHEEL_MEMBERS = 200_000
MEMBER_BYTES = 32 * MB
SDIST_BYTES = 256 * MB
CACHE_BYTES = 16_384 * MB  # Room for environments with two versions of torch for CUDA.
CACHE_DAYS = 30  # Since an entry was last used.
WHEEL_SOURCE_BYTES = 400 * MB  # All the Python files of one wheel together.
RECORDS = 1_000_000  # Statements, operations and values in one recorded run.
COPY_BYTES = 2048 * MB  # The project, which is copied for each run of a script.
COPY_FILES = 100_000
RESOLVER_SECONDS = 120
RESOLVER_ROUNDS = 200  # Each leaves out a package that the index lacks, or loosens a pin.
