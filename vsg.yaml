# VHDL style: vsg's defaults, except where listed.
rule:
  group:
    # Generics and constants are UPPER_CASE and all else lower_case, which vsg cannot say of names in use.
    case::name:
      disable: true
    # Blank lines go where they group statements, not around each one.
    blank_line:
      disable: true
  length_001:
    length: 110
  # Direct entity instantiation needs no component declarations, and needs no architecture name.
  instantiation_034:
    method: entity
  instantiation_036:
    disable: true
  # Memories and stored settings start with a value; optional ports have defaults.
  signal_007:
    disable: true
  variable_007:
    disable: true
  port_012:
    disable: true
  if_002:
    parenthesis: remove
  # A short conditional assignment reads best on one line.
  conditional_waveforms_001:
    disable: true
  # A parameter list that fits on a line stays on it.
  function_019:
    disable: true
  procedure_013:
    disable: true
