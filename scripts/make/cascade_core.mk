.PHONY: bench-verify

bench-verify: dev-tools ## Time the verification of cascades, on GHDL and on the netlist
	$(BENCHMARK).cascade_verify
