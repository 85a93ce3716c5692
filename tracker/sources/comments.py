"""The one comment that we keep up to date on a pull request."""

import os

from pydantic import BaseModel, TypeAdapter

from tracker.config.settings import Settings
from tracker.errors import SourceError
from tracker.sources.base import GITHUB_HEADERS, parsed
from tracker.sources.http import Http
from tracker.sources.service import Service
from tracker.util import limits
from tracker.util.text import digest

# GitHub refuses a comment of more than 65,536 characters.
_LONGEST = 60_000


class _Comment(BaseModel):
    id: int
    body: str | None = None


_PAGE = TypeAdapter(list[_Comment])


def keep(http: Http, settings: Settings, number: int, text: str, only_update: bool) -> None:
    """With `only_update`, a pull request that has no comment of ours gets none."""
    repository = os.environ.get("GITHUB_REPOSITORY")
    token = os.environ.get("TRACKER_COMMENT_TOKEN") or settings.token
    if not repository or not token:
        raise SourceError("it needs GITHUB_REPOSITORY and a token, as a workflow has them")
    base = os.environ.get("GITHUB_API_URL", settings.github_api).rstrip("/")
    github = Service(http, "GitHub", base, GITHUB_HEADERS, token)
    issues = f"{base}/repos/{repository}/issues"
    # Several jobs may check one pull request, each its own folder.
    mark = f"<!-- ml-release-tracker {digest(os.environ.get('TRACKER_COMMENT_KEY', ''), length=8)} -->"
    if len(text) > _LONGEST:
        text = text[:_LONGEST].rpartition("\n")[0] + "\n\nThe job's summary has the rest."
    body = f"{mark}\n{text}"
    ours = _find(github, f"{issues}/{number}/comments?per_page=100", mark)
    if ours and ours.body != body:
        github.request(f"{issues}/comments/{ours.id}", body={"body": body}, method="PATCH")
    elif not ours and not only_update:
        github.request(f"{issues}/{number}/comments", body={"body": body}, method="POST", attempts=1)


def _find(github: Service, url: str, mark: str) -> _Comment | None:
    for _ in range(limits.PAGES):
        reply = github.request(url)
        for comment in parsed(reply, _PAGE):
            if comment.body and comment.body.startswith(mark):
                return comment
        if reply.next_url is None:
            break
        url = reply.next_url
    return None
