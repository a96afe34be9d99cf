"""A design as Verilog, and scenarios on that Verilog under Verilator."""
