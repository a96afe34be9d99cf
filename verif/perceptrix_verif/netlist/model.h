// What the harness needs of a Verilated design. verilator.py writes the few lines that provide it.
#pragma once

extern "C" {
// A new instance, whose registers hold random values unless the design gives them one.
void* px_model_new(int seed);
void px_model_delete(void* model);
void px_model_eval(void* model);
// Where Verilator keeps a port, counted in the order of the module's header.
void* px_model_port(void* model, int index);
}
