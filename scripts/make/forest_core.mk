.PHONY: bench-forest-area safety-forest

bench-forest-area: dev-tools ## Compare the forest's estimate of its LUTs with synthesis, for every family
	$(BENCHMARK).forest_area

safety-forest: .venv/dev ## Measure what wrong labels and runs of one class cost a learning forest; DATA=DIR
	@$(BENCHMARK).forest_safety "$(DATA)"
