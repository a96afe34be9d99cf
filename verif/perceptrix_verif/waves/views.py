"""What to show of each core.

Names are relative to the core. A vector must run down to 0, and may name its format: `:float` is binary32.
"""

type View = dict[str, str]


def _stream(prefix: str, data: str = "", user: bool = False) -> str:
    names = ["tvalid", "tready", f"tdata{data}", "tlast", *(["tuser"] if user else [])]
    return " ".join(f"{prefix}_{name}" for name in names)


def _inside(scope: str, names: str) -> str:
    return " ".join(f"{scope}.{name}" for name in names.split())


_CLOCK = {"Clock": "clk rst"}
_LANE = "datapath.each_bank(0).each_lane(0).lane"

# A design gets the first view whose entity it contains, so each stands before those of its parts.
VIEWS: dict[str, View] = {
    "px_standalone": _CLOCK
    | {
        "Sequence": "step sequencer.phase fault training done error_code",
        "First EEPROM": "training_cs_n training_sck training_mosi training_miso",
        "Second EEPROM": "samples_cs_n samples_sck samples_mosi samples_miso",
        "Image": "checker.field byte_valid byte_data word_valid word",
        "Core": f"core.phase {_stream('core.s_axis', ':float', user=True)}",
        "Results": f"{_stream('m_axis', ':float')} uart_tx",
    },
    "px_mlp_core": _CLOCK
    | {
        "Samples in": _stream("s_axis", ":float", user=True),
        "Results out": _stream("m_axis", ":float"),
        "Control unit": "phase "
        + _inside("control", "intake_pass.state forward_pass.state serial_pass.running"),
        "Lane 0": _inside(_LANE, "word:float factor_a:float factor_b:float product:float sum:float"),
        "Activation": _inside("scalar.activation", "x:float result:float"),
        "Status": "rate_schedule.rate:float "
        + _inside("registers.monitor", "flags learned rejected limited"),
        "Registers": "registers.serve.state "
        + _inside("registers.axi_lite", "request write address write_data read_data refused"),
    },
    "px_cascade_serial": _CLOCK
    | {
        "Samples in": _stream("s_axis", ":signed"),
        "Control unit": "control.state take advance framing_error",
        "Neurons": "x:signed each_neuron(0).neuron.perceptron.accumulator:signed z:bin z_dual:bin",
        "Classes out": _stream("m_axis", ":dec"),
    },
    "px_cascade_parallel": _CLOCK
    | {
        "Samples in": _stream("s_axis"),
        "Neurons": "advance sample sums z:bin z_dual:bin",
        "Classes out": _stream("m_axis", ":dec"),
    },
    "px_learning_forest": _CLOCK
    | {
        "Samples in": _stream("s_axis", user=True),
        "Stages": "advance accepting fired:bin votes scores answer:dec largest:dec",
        "Teacher": "busy taught:bin left_out:bin step:bin",
        "Results out": _stream("m_axis", ":dec"),
        "Host": "pause paused request write address write_data read_data done refused",
    },
    "px_forest": _CLOCK
    | {
        "Samples in": _stream("s_axis"),
        "Stages": "advance listen:bin fired:bin votes:bin scores answer",
        "Results out": _stream("m_axis", ":dec"),
    },
    "px_fp32_activation": {"Activation": "clk kind:dec x:float result:float"},
    "px_fp32_div": _CLOCK | {"Divider": "start a:float b:float state done result:float"},
    "px_fp32_add": {"Adder": "clk a:float b:float subtract result:float"},
    "px_fp32_mul": {"Multiplier": "clk a:float b:float result:float"},
}
