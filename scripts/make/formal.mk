.PHONY: formal formal-tools

formal: formal-tools ## Prove the multiplexer chain, the stream stages and the AXI4-Lite port
	$(PYTEST) -v -m regress verif/tests/formal

formal-tools: dev-tools
	@$(SETUP) berkeley-abc

# The proofs are among the long tests.
regress: formal-tools
