"""The MLP paper's results, regenerated: `make paper-mlp`."""
