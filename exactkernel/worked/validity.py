"""The steps on a kernel alone: its feature map, and the proof or the counterexample."""

import re
from collections.abc import Iterator

import sympy

from exactkernel.certificates.validity import AsymmetricPair, DifferentValues, SumOfSquares, Witness
from exactkernel.display.blocks import Block, Conclusion, Directive, Equation, Heading, Paragraph, Row
from exactkernel.display.templates import literal, prose, say, show
from exactkernel.display.values import MOST_SHOWN
from exactkernel.errors import Undefined
from exactkernel.exact import arrays
from exactkernel.kernels.kernel import Kernel
from exactkernel.notation.vectors import in_coordinates
from exactkernel.spectra.report import each_apart
from exactkernel.validity.explain import explain_squares, feature_map
from exactkernel.validity.features import FeatureCheck
from exactkernel.validity.points import simple_points
from exactkernel.validity.prove import Validity
from exactkernel.validity.ranges import ParameterRange
from exactkernel.worked.givens import (
    define,
    domain_name,
    formula_of,
    gram_directive,
    kernel_directive,
    on_the_line,
    point,
    point_directive,
    the_kernel,
)

_MOST_GENERIC_WEIGHTS = 8  # beyond this, `check` tries the sum of squares at just one vector a


def phi_directive(features: list[sympy.Expr], dimension: int | None) -> Directive:
    return Directive(
        f"phi(x) := {literal(Row([on_the_line(f, dimension) for f in features or [sympy.S.Zero]]))}"
    )


def _as_a_step(block: Block, dimension: int | None) -> Block:
    """Without its number, since the example numbers its own steps."""
    if isinstance(block, Paragraph) and isinstance(lead := block.parts[0], str):
        return Paragraph(re.sub(r"^[0-9]+\. ", "", lead), *block.parts[1:])
    if isinstance(block, Equation) and isinstance(last := block.parts[-1], Row):
        return Equation(*block.parts[:-1], Row([on_the_line(value, dimension) for value in last.values]))
    return block


def squares_steps(kernel: Kernel, proof: SumOfSquares, size: int) -> Iterator[Block]:
    """For `size` points, which are bound already, as is their K."""
    dimension = kernel.domain.dimension
    if dimension and kernel.feature_bound <= MOST_SHOWN:
        expanded = in_coordinates(kernel.expr, dimension).expand()
        yield say("In coordinates, the kernel is")
        yield show("k(x,z) = @", on_the_line(expanded, dimension))
    yield phi_directive(feature_map(kernel, proof), dimension)
    if not proof.reduced:
        yield Directive("k(x,z) = phi(x)^T phi(z)")
    *steps, last = (_as_a_step(block, dimension) for block in explain_squares(kernel, proof))
    yield from steps
    if any(parameter.name == "a" for parameter in kernel.parameters):
        yield Directive("skip")
    elif size <= _MOST_GENERIC_WEIGHTS:
        yield Directive(f"a in R^{size}")
    else:
        yield define(a=arrays.rational_array([(-2) ** (i % 3) for i in range(size)]))
    yield last


def _witness_directives(kernel: Kernel, witness: Witness | AsymmetricPair) -> Iterator[Block]:
    yield kernel_directive(kernel.for_points(witness.points.shape[1]), witness.parameters)
    yield point_directive(witness.points)
    yield gram_directive(len(witness.points))
    if len(witness.points) > MOST_SHOWN // 2:
        yield define(P=witness.points)
    if isinstance(witness, Witness):
        yield define(a=witness.a)


def argument_steps(result: Validity) -> Iterator[Block]:
    """The kernel is bound already."""
    kernel, evidence = result.kernel, result.evidence
    *steps, conclusion = result.argument()
    if isinstance(evidence, Witness | AsymmetricPair):
        yield Heading("A counterexample")
        yield from _witness_directives(kernel, evidence)
        yield from steps
    elif isinstance(evidence, SumOfSquares):
        yield Heading("Feature map and proof")
        if evidence.reduced:  # the identity holds only on the domain, whose equations `check` does not use
            points = simple_points(kernel.domain, kernel.domain.dimension or 1)
            yield point_directive(arrays.matrix([first := next(points), next(points, first)]))
        else:
            yield Directive(f"p_1, p_2 in {kernel.domain}")
        yield Directive("psd(k)", "K := gram(k, p)")
        yield from squares_steps(kernel, evidence, 2)
    elif result.proved:
        yield Heading("Proof")
        yield Directive("psd(k)")
        yield from each_apart(steps)
    sentences = {
        True: "Valid: every Gram matrix of points in @ is positive semidefinite.",
        False: "Not a valid kernel on @.",
    }
    if result.holds is None:
        yield conclusion
    else:
        yield Conclusion(result.outcome, *prose(sentences[result.holds], domain_name(kernel.domain)))


def _set_up(kernel: Kernel, title: str) -> Iterator[Block]:
    yield Heading(title, 0)
    yield Heading("Set-up")
    yield from the_kernel(kernel, "The candidate")
    yield say(
        "It is a valid kernel if it is symmetric and, for every finite list of points, the Gram matrix of its"
        r" values is positive semidefinite: $a^\top K a$ is never negative, whatever the real vector $a$."
    )


def validity_steps(result: Validity, title: str = "Is this a valid kernel?") -> Iterator[Block]:
    yield from _set_up(result.kernel, title)
    yield from argument_steps(result)


def range_steps(result: ParameterRange) -> Iterator[Block]:
    yield from _set_up(result.kernel, f"For which {result.name} is this a valid kernel?")
    _, *pieces = result.report()
    yield from each_apart(pieces)


def feature_check_steps(result: FeatureCheck) -> Iterator[Block]:
    kernel, other, evidence = result.kernel, result.other, result.evidence
    yield Heading("Is this a feature map?", 0)
    yield Heading("Set-up")
    yield from the_kernel(kernel, symbols=other.parameters)
    product = Directive(f"g(x,z) := {formula_of(other).text}")
    yield product
    yield say(r"The claimed features have the inner product $\phi(x)^\top\phi(z)$, which we call")
    yield show("g(x,z) = @", formula_of(other))
    yield Heading("The residual")
    yield say("They are right exactly when this difference vanishes on the whole domain:")
    residual = result._residual
    yield show("g(x,z) - k(x,z) = @", on_the_line(residual, kernel.domain.dimension))
    if isinstance(evidence, DifferentValues):
        points, values = evidence.points, evidence.parameters
        yield kernel_directive(kernel.for_points(points.shape[1]), values)
        yield product
        yield point_directive(points)
        chosen = " and $@ = @$" * len(values)
        named = [part for name, value in values.items() for part in (sympy.Symbol(name), value)]
        yield say(f"Take $p_1 = @$ and $p_2 = @${chosen}.", *map(point, points), *named)
        try:
            theirs, ours = (k.values(points[:1], points[1:], values)[0, 0] for k in (other, kernel))
            yield show(r"g(p_1,p_2) = @,\quad k(p_1,p_2) = @", theirs, ours)
        except Undefined:
            yield say("There the features are not real numbers.")
    yield from (block for block in result.report() if isinstance(block, Conclusion))
