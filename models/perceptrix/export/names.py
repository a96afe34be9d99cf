"""Which names an export can take: it becomes a VHDL entity, a Verilog module and a prefix in C."""

import re
from collections.abc import Iterable

from perceptrix.errors import InputError
from perceptrix.rtl_files import blank_comments

LONGEST = 64

_VHDL = """
abs access after alias all and architecture array assert assume assume_guarantee attribute begin block body
buffer bus case component configuration constant context cover default disconnect downto else elsif end
entity exit fairness file for force function generate generic group guarded if impure in inertial inherit
inout is label library linkage literal loop map mod nand new next nor not null of on open or others out
package parameter port postponed private procedure process property protected pure range record register
reject release rem report restrict restrict_guarantee return rol ror select sequence severity shared signal
sla sll sra srl strong subtype then to transport type unaffected units until use variable view vmode vprop
vunit wait when while with xnor xor
"""
_VERILOG = """
accept_on always always_comb always_ff always_latch assign automatic before bind bins binsof bit break buf
bufif0 bufif1 byte casex casez cell chandle checker class clocking cmos config const constraint continue
covergroup coverpoint cross deassign defparam design disable dist do edge endcase endchecker endclass
endclocking endconfig endfunction endgenerate endgroup endinterface endmodule endpackage endprimitive
endprogram endproperty endsequence endspecify endtable endtask enum event eventually expect export extends
extern final first_match foreach forever fork forkjoin genvar global highz0 highz1 iff ifnone ignore_bins
illegal_bins implements implies import incdir include initial input inside instance int integer interconnect
interface intersect join join_any join_none large let liblist local localparam logic longint macromodule
mailbox matches medium modport module negedge nettype nexttime nmos noshowcancelled notif0 notif1 output
packed pmos posedge primitive priority program pull0 pull1 pulldown pullup pulsestyle_ondetect
pulsestyle_onevent rand randc randcase randsequence rcmos real realtime ref reg reject_on repeat rnmos rpmos
rtran rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared semaphore shortint
shortreal showcancelled signed small soft solve specify specparam static string strong0 strong1 struct super
supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout time timeprecision timeunit
tran tranif0 tranif1 tri tri0 tri1 triand trior trireg typedef union unique unique0 unsigned until_with
untyped uwire var vectored virtual void wait_order wand weak weak0 weak1 wildcard wire within wor
"""
_TAKEN = {
    "a reserved word of VHDL": _VHDL.split(),
    "a reserved word of Verilog": _VERILOG.split(),
    "the name of a VHDL library": ["ieee", "perceptrix", "std", "work"],
}

# Where generated VHDL is meant to speak of its own top
_OWN_NAME = r"\b(?:entity\s+{0}\s+is|end\s+entity\s+{0}|of\s+{0}\s+is)\b"


def check_name(name: str, vhdl: Iterable[str] = ()) -> str:
    """The name in lower case, as VHDL makes no difference. It must mean nothing else in the `vhdl`."""
    if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name) or len(name) > LONGEST:
        raise InputError(
            f"the name {name!r} is no VHDL identifier: use up to {LONGEST} letters a to z, digits and single "
            "underscores, with a letter first and no underscore last"
        )
    name = name.lower()
    for reason, words in _TAKEN.items():
        if name in words:
            raise InputError(f"the name {name!r} is {reason}; choose another")
    if re.search(r"^px(_|$)|_(pkg|quantiser)$", name):
        raise InputError(f"the name {name!r} could clash: px_*, *_pkg and *_quantiser are Perceptrix's own")
    for text in vhdl:
        if re.search(rf"\b{name}\b", re.sub(_OWN_NAME.format(name), "", blank_comments(text).lower())):
            raise InputError(
                f"the name {name!r} already means something in the exported VHDL; choose another"
            )
    return name
