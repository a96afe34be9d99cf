"""The folder that `perceptrix image` writes: both images, the stand-alone system's VHDL, and a README."""

from pathlib import Path

from perceptrix.errors import InputError
from perceptrix.export.core import template
from perceptrix.export.folder import MODEL_FILE, RECORD_FILE
from perceptrix.files import Content, check_folder
from perceptrix.mlp.limits import core_limits
from perceptrix.model import Model
from perceptrix.model_file import dumps
from perceptrix.rtl_files import FILE_LIST, library_sources
from perceptrix.standalone import eeprom
from perceptrix.standalone.training_run import TrainingRun

_EEPROMS = ("training", "samples")


def check_destination(directory: Path) -> None:
    """Refuse now, before any long work, a folder that cannot be filled."""
    if (directory / RECORD_FILE).exists():
        raise InputError(f"{directory} holds an exported core, which would be lost; choose another folder")
    images = [f"{name}.{form}" for name in (*_EEPROMS, "flash") for form in ("bin", "hex")]
    check_folder(directory, [*images, MODEL_FILE, FILE_LIST, "README.md"])


def least_generics(training_run: TrainingRun, flash: eeprom.Flash | None = None) -> dict[str, int]:
    """The smallest px_standalone, and the smallest parts, that serve."""
    sizes = zip(_EEPROMS, map(eeprom.eeprom_bytes, training_run.images), strict=True)
    parts = {f"{name.upper()}_EEPROM_BYTES": size for name, size in sizes}
    if flash:
        parts = {"TRAINING_EEPROM_BYTES": flash.size} | flash.generics
    return parts | core_limits(training_run.network.sizes)


def render(training_run: TrainingRun, model: Model, flash: eeprom.Flash | None = None) -> dict[str, Content]:
    """The files by their paths. `model` is what the chip will have learned."""
    files: dict[str, Content] = {**library_sources("px_standalone")}
    files[FILE_LIST] = "".join(f"{name}\n" for name in files)
    images = {"flash": flash.content} if flash else dict(zip(_EEPROMS, training_run.images, strict=True))
    for name, content in images.items():
        files[f"{name}.bin"], files[f"{name}.hex"] = (
            content,
            eeprom.intel_hex(content, flash.base if flash else 0),
        )
    files[MODEL_FILE] = dumps(model)
    generics = least_generics(training_run, flash)
    files["README.md"] = template(
        "standalone.md.j2", training_run=training_run, model=model, flash=flash, generics=generics
    )
    return files
