.PHONY: paper paper-mlp accuracy-mlp drift

paper: paper-mlp ## Regenerate the results of both papers

paper-mlp: dev-tools ## Regenerate the MLP paper's results, on the netlist; PART=NAME
	@$(BENCHMARK).paper_mlp $(PART:%=--only %)

accuracy-mlp: .venv/dev ## Compare the MLP's accuracy with scikit-learn's on the tables in DATA=DIR
	@$(BENCHMARK).mlp_accuracy "$(DATA)"

drift: dev-tools ## Show a core that keeps learning as its sensor drifts
	$(BIN)/python examples/drift.py build/drift.png
