.PHONY: timing

timing: dev-tools ## Time each command and estimator method; ROWS="100 10000", ONLY=PATTERN
	@$(BENCHMARK).timing $(if $(ROWS),--rows $(ROWS)) $(if $(ONLY),--only '$(ONLY)')
