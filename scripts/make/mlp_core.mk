.PHONY: registers bench-lanes bench-largest

registers: .venv/dev ## Regenerate the VHDL package of the MLP's register map
	$(BIN)/python -c 'from perceptrix.mlp.register_views import *; print(vhdl_package(), end="")' \
		> rtl/mlp/px_mlp_registers_pkg.vhd

bench-lanes: dev-tools ## Measure the MLP core's clocks on 1 to 32 lanes
	$(BENCHMARK).mlp_scaling lanes

bench-largest: dev-tools ## Route a large MLP core on an ECP5-85 (slow); LANES=N
	$(BENCHMARK).mlp_scaling largest $(LANES:%=--lanes %)
