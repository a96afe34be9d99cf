.PHONY: bench

bench: dev-tools ## Measure area, clock and speed against their targets; ONLY=PART
	@$(BENCHMARK).hardware $(ONLY:%=--only %)
