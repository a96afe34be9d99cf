"""From a model to an IP folder: the handwritten VHDL, generated constants and a thin top."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path

from perceptrix.export import encoding, testbench
from perceptrix.export.core import Options, template
from perceptrix.export.folder import MODEL_FILE, RECORD_FILE, ExportRecord, IpFolder
from perceptrix.export.names import check_name
from perceptrix.export.streams import VECTORS_FILE
from perceptrix.files import Content, write_folder
from perceptrix.model import Model
from perceptrix.model_file import dumps
from perceptrix.rtl_files import FILE_LIST, blank_comments, library_sources

__all__ = ["IpFolder", "Options", "export", "render"]

SAMPLE_VECTORS = 32


def export(model: Model, directory: str | PathLike[str], options: Options | None = None) -> IpFolder:
    """Write an IP folder that stands alone. It replaces an earlier export, and none of the user's files."""
    write_folder(Path(directory), render(model, options))
    return IpFolder.open(directory)


def render(model: Model, options: Options | None = None) -> dict[str, Content]:
    """The files of an export, by their paths in its folder."""
    options = options or Options()
    model = replace(model, training=model.training and model.training.without_quotations())
    options.check(model.kind)
    if options.chip_rate is not None:
        model = replace(model, network=model.core.at_rate(model.network, options.chip_rate))
    name = check_name(model.kind if options.name is None else options.name)
    core = model.core.streams.plan(model, options)
    vhdl, notes, extras = model.core.render(core, name)
    check_name(name, vhdl.values())

    library = library_sources(*re.findall(r"\bwork\.(px_\w+)", blank_comments("".join(vhdl.values()))))
    sources = [*library, *vhdl]
    bench = testbench.render(core, name)
    values = {"name": name, "core": core, "model": core.model, "sources": sources, "bench": list(bench)}
    instantiation = template("instantiation.vhd.j2", **values)
    record = ExportRecord(
        name=name,
        kind=model.kind,
        settings=core.settings(name),
        instantiation=instantiation,
        ports=core.ports,
    )
    return {
        **library,
        **vhdl,
        **extras,
        **encoding.render(model, name),
        **bench,
        VECTORS_FILE: core.vectors(core.samples(model.encoding.random_features(SAMPLE_VECTORS))),
        MODEL_FILE: dumps(core.model),
        FILE_LIST: "".join(f"{source}\n" for source in sources),
        RECORD_FILE: record.model_dump_json(indent=2) + "\n",
        f"{name}.core": template("fusesoc.core.j2", **values),
        "README.md": template(
            "README.md.j2",
            **values,
            notes=notes,
            instantiation=instantiation,
            encoding=encoding.notes(model, name),
        ),
    }
