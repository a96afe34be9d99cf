.PHONY: activation-table

activation-table: .venv/dev ## Regenerate the VHDL package of the activation's coefficients
	$(BIN)/python -m perceptrix.fp32.activation_package > rtl/fp32/px_fp32_activation_pkg.vhd
