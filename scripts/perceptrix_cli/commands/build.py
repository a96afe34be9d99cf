"""`perceptrix build`"""

from dataclasses import replace

import typer

from perceptrix.errors import BudgetError
from perceptrix.kinds import kind_named
from perceptrix.report.summary import describe_training, training_results
from perceptrix_cli.commands import export as exporting
from perceptrix_cli.commands import train as training
from perceptrix_cli.commands import verify as verifying
from perceptrix_cli.console import JsonOption, note, progress_bars, show, show_results
from perceptrix_cli.export_options import ExportOptions, FolderOption
from perceptrix_cli.option_groups import with_option_groups
from perceptrix_cli.train_options import TableArgument, TrainOptions


@with_option_groups
def command(
    table: TableArgument,
    directory: FolderOption,
    options: TrainOptions,
    hardware: ExportOptions,
    vendor: exporting.VendorOption = None,
    netlist: verifying.NetlistOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train, export, verify and report: from a table to VHDL."""
    options = options.narrowed_by(hardware)
    estimator = options.estimator()  # Refuses bad options before the table is read.
    import numpy as np

    from perceptrix import report
    from perceptrix.export import Options, export
    from perceptrix.export.folder import MODEL_FILE
    from perceptrix.files import check_folder
    from perceptrix.rtl_files import FILE_LIST
    from perceptrix.toolchain import tools
    from perceptrix_verif.verify import verify

    # Whatever can be refused is refused before the training that it would waste.
    choices = Options(**vars(hardware))
    for kind in options.kinds:
        choices.check(kind)
        top = (choices.name or kind).lower()
        files = [FILE_LIST, MODEL_FILE, "README.md", report.REPORT_FILE, f"{top}.vhd", f"{top}_pkg.vhd"]
        check_folder(directory, files)
    dataset = training.read(table, options, as_json)
    core = kind_named(options.kinds[0])
    core.check_table(choices, dataset, estimator)
    added_luts = core.added_luts(choices, dataset.encoding.n_features, estimator) if options.max_luts else 0
    test = training.read_test(dataset, options)
    for tool in ("ghdl", "verilator") if netlist or vendor == "quartus" else ("ghdl",):
        tools.find(tool)

    budget = options.max_luts and max(options.max_luts - added_luts, 1)
    try:
        model = training.fit(dataset, replace(options, max_luts=budget), test)
    except BudgetError as error:
        raise BudgetError(error.least + added_luts, error.family) from None
    (note if as_json else show)(describe_training(model))
    folder = export(model, directory, choices)
    rows = dataset.features if test is None else np.vstack([test.features, dataset.features])
    with progress_bars() as progress:
        found = verify(directory, rows, netlist=netlist, seed=options.seed, progress=progress, notify=note)
        progress("Writing the report", 0, None)
        page = report.write(folder, dataset.features)

    verdict, story = verifying.describe(found)
    places = {"directory": str(directory), "top": folder.name, "report": str(page)}
    wrote = f"Wrote {directory}: the top entity is {folder.name}, and {page.name} tells the rest."
    added, lines, passed = exporting.add_for_tools(folder, vendor) if found.passed else ({}, [], False)
    results = training_results(model) | verdict | places | added
    show_results(results, "\n".join([story, wrote, *lines]), as_json)
    if not passed:
        raise typer.Exit(1)
