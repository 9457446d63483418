import pickle

import pytest
import sympy

import exactkernel as ek

x1, x2, z1, z2, c = sympy.symbols("x1 x2 z1 z2 c")


@pytest.mark.parametrize(
    "formula",
    ["dot(x,z)^2", "(x·z)²", "(x^T z)**2", "<x,y>^2", r"\langle x, x' \rangle^2", (x1 * z1 + x2 * z2) ** 2],
)
def test_every_spelling_has_the_same_value(formula):
    assert ek.Kernel(formula)((1, 2), (3, "1/2")) == 16


@pytest.mark.parametrize(
    ("formula", "domain"), [("x*z", "R"), ("x1*z2", "R^2"), ("norm(x-z)", "R^n"), ("exp(-|x-z|)", "R")]
)
def test_the_default_domain_is_the_widest_that_fits(formula, domain):
    assert str(ek.Kernel(formula).domain) == domain


@pytest.mark.parametrize("formula", ["x/x", "sqrt(x-1)^2", "exp(log(x))", "0*log(x)", "x^0"])
def test_a_condition_that_sympy_cancels_is_kept(formula):
    with pytest.raises(ek.InputError, match=r"at x = 0.*undefined"):
        ek.Kernel(formula)(0, 1)


@pytest.mark.parametrize(
    ("domain", "inside", "outside"),
    [
        ("(0,oo)", 1, 0),
        ("[0,1]^2", (0, 1), (0, 2)),
        ("ball(2)", (0, "1/2"), (0, 1)),
        ("sphere(2)", ("sqrt(2)/2", "sqrt(1/2)"), (1, 1)),
        ("N", 1, 0),
        ("Z", -1, "1/2"),
        ("{0,1}^2", (0, 1), (0, "1/2")),
        (r"R^n\{0}", (0, 1), (0, 0)),
    ],
)
def test_a_point_outside_the_domain_is_refused(domain, inside, outside):
    k = ek.Kernel("1", on=domain)
    assert k(inside, inside) == 1
    with pytest.raises(ek.InputError, match="outside the domain"):
        k(inside, outside)


def test_kernels_combine_and_keep_their_conditions():
    k = (2 * ek.Kernel("x*y") + ek.Kernel("x/x")) ** 2 * "c"
    assert k(1, 3) == 49 * c
    with pytest.raises(ek.InputError, match="undefined"):
        k(0, 1)


def test_a_kernel_from_its_features():
    assert ek.Kernel.from_features([x1**2, sympy.sqrt(2) * x1 * x2, x2**2])((1, 2), (3, 4)) == 121


def test_a_kernel_survives_pickling():
    k = ek.Kernel("exp(-c*norm(x-z))", on="[0,1]^n", assume="c>0")
    assert pickle.loads(pickle.dumps(k)) == k


def test_and_joins_assumptions():
    assert ek.prove("c*d*x*z", assume="c>=1 and d>=1")


@pytest.mark.parametrize(
    ("assume", "message"),
    [
        ("c>0 or c<-1", "each case"),
        ("0<a,c<1", "its own"),
        ("c^2<0", "no values"),
        (["0<c<1", "c in Z"], "no values"),
    ],
)
def test_an_unclear_or_impossible_assumption_is_refused(assume, message):
    with pytest.raises(ek.InputError, match=message):
        ek.Kernel("c*x*z", assume=assume)


def test_a_norm_inside_a_sum_with_no_index_is_refused():
    with pytest.raises(ek.InputError, match="write sum_i"):
        ek.Kernel("sum(x*z/(norm(x)*norm(z)))")


def test_what_a_sympy_symbol_declares_is_assumed_or_asked_for():
    a, n, x = (
        sympy.Symbol("a", positive=True),
        sympy.Symbol("m", integer=True, positive=True),
        sympy.Symbol("x", positive=True),
    )
    assert ek.prove(a * (1 + x1 * z1) ** n)
    with pytest.raises(ek.InputError, match="give its domain"):
        ek.prove(sympy.Min(x, z1))
    with pytest.raises(ek.InputError, match='assume="a > 0"'):
        ek.gram(matrix=[[a]])
