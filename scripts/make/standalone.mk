.PHONY: accuracy-chip

accuracy-chip: .venv/dev ## Compare what the stand-alone system learns with the host's learner; DATA=DIR
	@$(BENCHMARK).standalone_accuracy "$(DATA)"
