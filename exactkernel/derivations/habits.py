"""Notation that lecture notes add to the grammar: [t]₊, ⟨A, B⟩_F, ‖f‖_ℋ, a result in bold."""

import itertools
from collections.abc import Sequence

import sympy

from exactkernel.derivations.lookup import NameReader
from exactkernel.derivations.names import key_of
from exactkernel.errors import InputError
from exactkernel.notation import tree
from exactkernel.notation.algebra import Value, entrywise, is_scalar
from exactkernel.notation.tree import Node


class HabitReader(NameReader):
    def dispatch(self, node: Node) -> Value:
        match node:
            case tree.Name(text, "bold") if text[0].isdigit() and text not in ("0", "1"):
                return self.value(tree.Numeral(text))
            case tree.Script(tree.Bracket("()" | "[]", (inner,)), tree.Name("+"), power):
                part = entrywise(lambda entry: self.function("max", entry, sympy.S.Zero), self.value(inner))
                return self.raised(part, power)
            case tree.Script(tree.Bracket("⟨⟩", (left, right)), tree.Name("F", "" | "text"), power):
                return self.raised(self._frobenius(self.value(left), self.value(right)), power)
            case tree.Script(tree.Bracket("⟨⟩" | "‖‖") as base, space, power) if self._names_a_space(space):
                self.doubt("the inner product of this space is taken to be the dot product")
                return self.raised(self.value(base), power)
            case tree.Call("binomial", (tree.Numeral(top), tree.Numeral(bottom))) if float(top) < float(
                bottom
            ):
                self.doubt("this binomial coefficient may be a column")
            case tree.Product(factors):
                self._doubt_indexing(factors)
        return super().dispatch(node)

    def _frobenius(self, left: Value, right: Value) -> Value:
        if not (isinstance(left, sympy.MatrixBase) and isinstance(right, sympy.MatrixBase)):
            raise InputError("the Frobenius inner product needs two matrices")
        return self.add(list(self.multiply(left, right, "⊙")))

    def _doubt_indexing(self, factors: Sequence[tuple[str, Node]]) -> None:
        """x[2] and K[1,2] are products to TeX, and entries, counted from 0 or from 1, to a programmer."""
        for (_, left), (operator, right) in itertools.pairwise(factors):
            if operator or not isinstance(right, tree.Bracket) or right.kind != "[]":
                continue
            are_indices = all(isinstance(item, tree.Numeral) or item in self.indices for item in right.items)
            if are_indices and (key := key_of(left)) and not is_scalar(self.value(left)):
                self.doubt(f"{key}[…] is read as a product, but may be an entry")

    def _names_a_space(self, node: Node | None) -> bool:
        """ℋ, H, ℋ_k or ℝⁿ, as opposed to the order of a norm or the matrix of a weighted one."""
        base = node.base if isinstance(node, tree.Script) else node
        key = key_of(base)
        return bool(
            key and not self.binding(key) and (key.style in ("script", "blackboard") or key.text == "H")
        )
