.PHONY: paper paper-cascade accuracy-cascade bench-learner

paper: paper-cascade

paper-cascade: user-tools ## Regenerate the cascade paper's results; PART=NAME
	@$(BENCHMARK).paper_cascade $(PART:%=--only %)

accuracy-cascade: .venv/user ## Compare the cascade's accuracy with logistic regression's on the tables in DATA=DIR
	@$(BENCHMARK).cascade_accuracy "$(DATA)"

bench-learner: .venv/user ## Time the cascade's default learner on 100,000 and 1,000,000 rows
	@$(BENCHMARK).cascade_scaling
