"""From a function on masks to the flat program that the kernel runs.

A program works on *registers*, each holding one wire's value for thousands of graphs. An instruction stores a
sum of products, `a & b | c & d | ...`, so that the gates inside one never touch memory.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tsenum.spaces.recorder import Recorder, Traced
from tsenum.spaces.rows import Function
from tsenum.spaces.wires import ONE, ZERO, Circuit, Kind, Wire, Wires

#: What follows a product: another one of the same sum, or the store of the sum or of its complement.
CONTINUE, STORE, STORE_COMPLEMENT = 0, 1, 2

Product = tuple[Wire, Wire]


class Program(NamedTuple):
    """Registers 0 and 1 hold the constants, and the inputs follow in whole words of 64."""

    #: Rows of (register a, register b, what follows, target register).
    products: NDArray[np.uint32]
    #: Rows of (start, middle, stop). The products up to `middle` run; each later one adds its `a` to its
    #: target, a state; and the section repeats until no state has grown.
    sections: NDArray[np.uint32]
    #: The register of each bit of the result, in whole words of 64.
    outputs: NDArray[np.uint32]
    registers: int


class _Instruction(NamedTuple):
    target: Wire
    products: list[Product]
    ending: int = STORE


class _Section(NamedTuple):
    instructions: list[_Instruction]
    growth: dict[Wire, Wire]


def trace(function: Function, input_words: int, output_words: int) -> Program:
    """Record what the function does to a row of so many 64-bit words."""
    circuit = Circuit(64 * input_words)
    row: Traced = Wires(circuit, {position: 2 + position for position in range(circuit.inputs)})
    result = Wires.of(circuit, function(row, Recorder(circuit)))
    outputs = [result[position] for position in range(64 * output_words)]
    return _allocated(_sections(circuit, outputs), outputs, 2 + circuit.inputs)


def _uses(circuit: Circuit, outputs: list[Wire]) -> list[int]:
    """How often each wire is read on the way to the outputs. A wire that must be stored counts double."""
    growth = {state: wire for _, _, pairs in circuit.loops for state, wire in pairs.items()}
    uses = [0] * len(circuit.gates)
    pending = outputs * 2
    while pending:
        wire = pending.pop()
        uses[wire] += 1
        if uses[wire] == 1:
            kind, a, b = circuit.gates[wire]
            pending += (a, b) if kind is not Kind.STATE else (a, growth.get(wire, ZERO), growth.get(wire, ZERO))
    return uses


def _sections(circuit: Circuit, outputs: list[Wire]) -> list[_Section]:
    gates, uses = circuit.gates, _uses(circuit, outputs)
    spans: list[tuple[int, int, dict[Wire, Wire]]] = []
    for loop in circuit.loops:
        spans += [(spans[-1][1] if spans else 0, loop[0], {}), loop]
    spans.append((spans[-1][1] if spans else 0, len(gates), {}))
    sections = []
    for start, stop, growth in spans:
        instructions, absorbed = [], set()
        for target in range(stop - 1, start - 1, -1):
            kind, a, b = gates[target]
            if not uses[target] or kind is Kind.SOURCE or target in absorbed:
                continue
            products, summands = ([(a, b)], []) if kind is Kind.AND else ([], [a, b] if kind is Kind.OR else [a])
            while summands:
                inner_kind, a, b = gates[wire := summands.pop()]
                if wire < start or uses[wire] > 1 or inner_kind not in (Kind.AND, Kind.OR):
                    products.append((wire, ONE))
                    continue
                absorbed.add(wire)
                if inner_kind is Kind.AND:
                    products.append((a, b))
                else:
                    summands += (a, b)
            instructions.append(_Instruction(target, products, STORE_COMPLEMENT if kind is Kind.NOT else STORE))
        sections.append(_Section(instructions[::-1], {state: wire for state, wire in growth.items() if uses[state]}))
    return sections


def _last_reads(sections: list[_Section], outputs: list[Wire]) -> dict[tuple[int, int], list[Wire]]:
    """The wires that are free after each (section, instruction). A loop holds all that it did not compute."""
    last: dict[Wire, tuple[int, int]] = {}
    for number, (instructions, growth) in enumerate(sections):
        end = (number, len(instructions))
        own = {instruction.target for instruction in instructions}
        for position, instruction in enumerate(instructions):
            for product in instruction.products:
                for wire in product:
                    last[wire] = end if growth and wire not in own else (number, position)
        last |= dict.fromkeys([*growth, *growth.values()], end)
    freed: dict[tuple[int, int], list[Wire]] = {}
    kept = {ZERO, ONE, *outputs}
    for wire, place in last.items():
        if wire not in kept:
            freed.setdefault(place, []).append(wire)
    return freed


def _allocated(sections: list[_Section], outputs: list[Wire], sources: int) -> Program:
    """Reuse the register of a wire that is no longer needed, so that all of them stay in the fastest cache."""
    freed = _last_reads(sections, outputs)
    register, count = {wire: wire for wire in range(sources)}, sources
    spare: list[int] = []
    rows: list[int] = []
    bounds = []
    for number, (instructions, growth) in enumerate(sections):
        start = len(rows) // 4
        # What a loop keeps for later is rewritten by every pass, and the last pass writes it last.
        for position, (target, products, ending) in enumerate(instructions):
            for a, b in products:
                rows += (register[a], register[b], CONTINUE, 0)
            spare += [register[wire] for wire in freed.get((number, position), ())]
            if not spare:
                spare.append(count)
                count += 1
            register[target] = spare.pop()
            rows[-2:] = ending, register[target]
        middle = len(rows) // 4
        for state, wire in growth.items():
            rows += (register[wire], 0, 0, register[state])
        bounds.append((start, middle, len(rows) // 4))
        spare += [register[wire] for wire in freed.get((number, len(instructions)), ())]
    return Program(
        np.array(rows, np.uint32).reshape(-1, 4),
        np.array(bounds, np.uint32),
        np.array([register[wire] for wire in outputs], np.uint32),
        count,
    )
