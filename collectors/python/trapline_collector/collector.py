import atexit
import os
import uuid
from collections.abc import Mapping
from typing import Any

from .outbox import Outbox
from .run import Run
from .workspace import Folder, workspace_attributes

DEFAULT_URL = "http://127.0.0.1:4318"
EXIT_S = 1.0


class Collector:
    """Make one for the process. The address and token default to the `TRAPLINE_*` variables."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        url = url or os.environ.get("TRAPLINE_URL") or DEFAULT_URL
        token = token or os.environ.get("TRAPLINE_INGEST_TOKEN") or os.environ.get("TRAPLINE_TOKEN")
        self._outbox = Outbox(url, token)
        atexit.register(self._outbox.wait, EXIT_S)

    def start_run(
        self,
        agent: str,
        *,
        run_id: str | None = None,
        cwd: Folder | None = ".",
        attributes: Mapping[str, str] | None = None,
        **names: str | None,
    ) -> Run:
        """`names` may be `task_id`, `task_text`, `benchmark`, `scaffold` and `model`.

        `cwd` gives the repository, branch and commit. Pass None if the agent works on another machine.
        """

        def describe() -> dict[str, Any]:
            return {
                "agent": agent,
                **names,
                "attributes": {**workspace_attributes(cwd), **(attributes or {})},
            }

        return Run(self._outbox, run_id or str(uuid.uuid4()), describe)
