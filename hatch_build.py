"""Write the version into wheels and source distributions, which have no git history to ask."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class VersionStamp(BuildHookInterface):
    """An editable install gets no stamp, so that its version follows new commits."""

    def initialize(self, version: str, build_data: dict) -> None:
        self._folder = TemporaryDirectory()
        if version != "editable":
            stamp = Path(self._folder.name, "_version.txt")
            stamp.write_text(f"{self.metadata.version}\n", encoding="ascii")
            build_data["force_include"][str(stamp)] = f"bridge/{stamp.name}"

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        self._folder.cleanup()
