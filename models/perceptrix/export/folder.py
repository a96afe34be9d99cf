"""An IP folder that has been written: what it holds, and the results that later commands keep in it."""

import hashlib
import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from perceptrix import model_file
from perceptrix.errors import InputError
from perceptrix.export.core import Port
from perceptrix.export.streams import Streams
from perceptrix.files import Content, add_to_folder
from perceptrix.kinds import kind_named
from perceptrix.model import Model
from perceptrix.rtl_files import FILE_LIST, listed_files

MODEL_FILE = "model.json"
RECORD_FILE = "export.json"


class ExportRecord(BaseModel):
    """How a folder was exported."""

    version: Literal[1] = 1
    name: str = Field(pattern=r"^[a-z][a-z0-9_]*$")
    kind: str
    settings: dict[str, Any]
    instantiation: str
    ports: list[Port] = []  # The first release did not record them.


@dataclass(frozen=True)
class IpFolder:
    path: Path
    name: str  # Of the top entity
    kind: str
    settings: dict[str, Any]
    instantiation: str  # VHDL to paste into a design
    ports: list[Port]

    @classmethod
    def open(cls, directory: str | PathLike[str]) -> Self:
        path = Path(directory)
        for needed in (RECORD_FILE, FILE_LIST, MODEL_FILE):
            if not (path / needed).is_file():
                reason = f"it has no {needed}" if path.is_dir() else "there is no such folder"
                raise InputError(f"{path} is not an IP folder: {reason}; `perceptrix export` writes one")
        try:
            record = ExportRecord.model_validate_json((path / RECORD_FILE).read_bytes())
            settings: Any = TypeAdapter(kind_named(record.kind).streams.Settings).validate_python(
                record.settings
            )
        except ValidationError, InputError:
            raise InputError(f"{path / RECORD_FILE} is damaged, or from a newer Perceptrix") from None
        return cls(path, record.name, record.kind, settings, record.instantiation, record.ports)

    @property
    def sources(self) -> list[Path]:
        return listed_files(self.path)

    def model(self) -> Model:
        model = model_file.load(self.path / MODEL_FILE)
        if model.kind != self.kind:
            raise self._replaced()
        return model

    def core(self) -> Streams:
        """The exported core, holding the folder's model."""
        core = kind_named(self.kind).streams.from_settings(self.model(), self.settings)
        if core.settings(self.name).get("shape") != self.settings.get("shape"):
            raise self._replaced()
        return core

    def _replaced(self) -> InputError:
        return InputError(f"{self.path / MODEL_FILE} is not the model that was exported; export it again")

    def store(self, name: str, content: Content) -> None:
        """Add a file that belongs to this export, and that the next one removes."""
        add_to_folder(self.path, {name: content})

    def store_result(self, command: str, result: dict[str, Any]) -> None:
        self.store(f"{command}.json", json.dumps({"of": self.digest(), "result": result}, indent=2) + "\n")

    def result(self, command: str) -> dict[str, Any] | None:
        """What a command stored, unless the VHDL or the model has changed since."""
        try:
            stored = json.loads((self.path / f"{command}.json").read_bytes())
            return dict(stored["result"]) if stored["of"] == self.digest() else None
        except FileNotFoundError, ValueError, KeyError, TypeError:
            return None

    def digest(self) -> str:
        """Changes with the model and with any of the VHDL."""
        digest = hashlib.sha256()
        for path in (self.path / MODEL_FILE, *self.sources):
            digest.update(hashlib.sha256(path.read_bytes()).digest())
        return digest.hexdigest()
