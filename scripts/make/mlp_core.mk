.PHONY: registers

registers: .venv/dev ## Regenerate the VHDL package of the MLP's register map
	$(BIN)/python -c 'from perceptrix.mlp.register_views import *; print(vhdl_package(), end="")' \
		> rtl/mlp/px_mlp_registers_pkg.vhd
