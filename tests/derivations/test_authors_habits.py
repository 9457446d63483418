"""Habits of different lecturers: each is read as it is meant, and a slip in it is still found."""

import pytest

PLANE = "«x, z in R^2» "
DATA = "«X in R^(n x d); w in R^d; y in R^n; assume lambda > 0» "
SQUARES = DATA + r"$J(w) = \|y - Xw\|^2$ "
MATRIX = r"$K = \pmatrix{2&1\cr1&2}$ "


@pytest.mark.parametrize(
    "text",
    [
        DATA + r"$$(X^TX + \lambda I)w = X^Ty$$",
        r"«K in R^(n x n); v in R^n; lambda in R» $Kv = \lambda v$",
        r"«w, x in R^2; b, y, xi in R» $y(w^Tx + b) \ge 1 - \xi$",
        r"«K in R^(n x n)» $K_{ij} = K_{ji}$",
        r"$p_1 = 1$, $p_2 = -1$, $y = (1,-1)$, $k(s,t) = st$ «a, w, b = svm(k, p, y, C = 1/4)» $C = 10$",
        r"$x = (1,2)$, $x[2] = 2$, $x[0] = 1$",
        r"$w = \binom{3}{4}$, $\|w\| = 5$",
        r"$\log 100 = 2$, $\log 8 = 3$",
        PLANE + r"$\phi(x) = (x_1^2, x_2^2)$ $$\langle\phi_m(x), \phi_m(z)\rangle = (x \cdot z)^m$$",
        r"$a_0 = 1$, $a_1 = 2$, $a_2 = 3$, $\sum_i a_i = 6$",
        SQUARES + r"$\nabla J(w) = 2X^T(Xw - y) = 0$",
    ],
)
def test_no_false_alarm(checked, text):
    assert checked(text).wrong == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$w = (1 \quad -1)^T$, $w^Tw = 2$, $(3 \, - \, 1) = 2$", "HH"),
        (r"$e^{-9} = 1.2\mathrm{e}{-4}$, $e^{-9} = 1.4\text{e-4}$", "HW"),
        (r"$a_0 = 1$, $a_1 = 2$, $a_2 = 3$, $\sum_{i=1}^2 a_i = 6$", "W"),
        (r"$\log 8 = 4$, $\ln 8 = 3$", "WW"),
        (r"$\sigma^2 = 4$, $\sigma + 1 = 3$, $\sigma^2 = 2$", "HW"),
        ("$\\sigma = 1$\n# Next\n" + r"$2\sigma^2 = 1$, $\sigma^4 = 1/4$", "H"),
        (r"$\sigma_n^2 = 0.25$, $2\sigma_n = 1$", "H"),
        (r"«A, B in R^(n x d)» $\langle A, B\rangle_F = \operatorname{tr}(A^TB)$", "T"),
        (PLANE + r"$\langle x, x\rangle_{\mathcal H} = \|x\|_{\mathcal H}^2 = x^Tx = 2x^Tx$", "HHW"),
        (r"$H = \pmatrix{2&0\cr0&2}$, $v = (1,0)$, $\|v\|_H = 1$", "U"),
        (PLANE + r"$\phi: x \mapsto (x_1^2, x_2)$, $\phi(z) = (z_1^2, z_2)$", "H"),
        (r"$a = (1,2)$, $y = (1,-1)$, $\sum_{i: y_i = 1} a_i = 1$, $\sum_{i \mid y_i < 0} a_i = 1$", "HW"),
        (r"$f(t) = [1-t]_+$, $f(3) = 0$, $f(-1) = 0$", "HW"),
        (MATRIX + r"$\lambda_{\min}(K) = 1$, $\lambda_{\max}(K) = 2$", "HW"),
        (r"$${1 \over 4} \cdot 100 = \mathbf{25} \eqno(3)$$", "H"),
        (r"$p = (1,2)$, $q = (0,1)$, $X = [p, q]^T$, $Xq = (2,1)$", "H"),
        (r"«x_1, ..., x_n in R^d» $\sum_{i,j} x_i^Tx_j = \|\sum_i x_i\|^2$", "T"),
        (DATA + r"$(Xw)_i = \sum_j X_{ij}w_j$, $(Xw)_i = -\sum_j X_{ij}w_j$", "TW"),
        (DATA + r"$K = XX^T$, $K_{ij} = \sum_k X_{ik}X_{ik}$", "W"),
        (r"$y^{(i)} \in \{-1,1\}$, $y^{(1)} = 1$, $y^{(2)} = -1$, $\sum_i y^{(i)} = 0$", "H"),
        (r"$x_i \in \mathbb R^d$, $x_1 = (1,2)$, $x_2 = (0,1)$, $x_1^Tx_2 = 2$, $x_2^Tx_2 = 2$", "HW"),
        (r"$y_i \in \{-1,1\}$, $\mathbf y = (1,-1)$, $\sum_i y_i = 0$, $y_1 + y_2 = 1$", "HW"),
        (r"«x, z, u in R^2» $x^Tz = z^Tx = u^Tx$", "HW"),
        (r"«a, b, c in R; assume a = b» $a + c = 2b + c$", "W"),
    ],
)
def test_habit(letters, text, expected):
    assert letters(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SQUARES + r"$\nabla_w J(w) = 2X^T(Xw - y)$, $\nabla_w J(w) = 2X^T(y - Xw)$", "TW"),
        (SQUARES + r"$\frac{\partial J}{\partial w_j} = -2\sum_i (y - Xw)_i X_{ij}$", "T"),
        (PLANE + r"$\nabla_x e^{-\|x-z\|^2} = -2(x-z)e^{-\|x-z\|^2}$", "H"),
        (r"«t in R» $\frac{d}{dt} t^3 = 3t^2$, $\frac{d}{dt} t^3 = 2t^2$", "HW"),
        (r"«t in R» $\frac{d}{dt} |t| = t/|t|$, $\frac{d^2}{dt^2} t^3 = 6t$", "UU"),
        (PLANE + r"$f(x) = x^Tx$, $\nabla_x f(z) = 2z$", "U"),
    ],
)
def test_derivative(letters, text, expected):
    assert letters(text) == expected


def test_a_slip_after_a_system_of_equations_is_found(letters):
    text = DATA + r"$(X^TX + \lambda I)w = X^Ty$, $(X^Ty)^T = -y^TX$"
    assert letters(text) == "UW"
