"""What an equals sign means where, and what must never raise an alarm."""

import pytest

PLANE = "«x, z in R^2» "


@pytest.mark.parametrize(
    "text",
    [
        PLANE + r"$3x_1 + 4x_2 = 10$, $x_1 = 0$, $\|x\| = 1$, $x^Tz > 0$, $x \ne 0$, $x = z$",
        r"$x \in \mathbb R^2$, $2x_1 = x_2$, $x_1^2 = x_2$",
        r"$(a+b)^2 = a^2 + b^2$, $w^Tx + b = 0$",
        r"$w = (1,2)$ $$\min_w \|w\|^2 \quad\text{s.t.}\quad w_1 + w_2 = 1$$",
        r"$w = (1,2)$ \begin{align}\text{minimize} & w^Tw \\ \text{subject to} & w_1 \ge 3\end{align}",
        r"$\alpha = (0,1)$, $\alpha_i > 0$, $\alpha_i = 0$",
        r"$i = 1, \dots, 5$ and $i = 2, 3$, $j=1,\ldots,n$, so $2i = 7$",
        r"$y = 1$ or $y = -1$; $\lambda = 0$ and later $\lambda > 0$",
        r"$m = 1$, and $0 < m < 1$",
        r"$b = 1$ $$f(x) = \begin{cases} 1 & b = 2 \\ 0 & b = 3\end{cases}$$",
        r"$b = 1$ $$b + 1 = 5 \quad\text{if } b = 4$$",
        PLANE + r"$$x = 2z \implies x^Tz = 2z^Tz$$",
        r"$\mathbf x = (1,2)$ lies off the line $x_1 + x_2 = 7$",
        r"$\mathbf x_1 = (1,2)$, $x_1 + 1 = 7$",
        r"$w = (1,2)$, $w_0 + 1 = 7$, $w \leftarrow 2w$, $w = w + (1,1)$, $w_1 = 3$",
        r"$K = \begin{pmatrix}1&0\\0&1\end{pmatrix}$, $K_1 + K_2 = K$, $K(x,z) = 3$",
        r"$7 \equiv 1 \pmod 3$, $1,000 = 10^3$, $0,5 = \frac12$, $2\frac12 = 2.5$, $1 \overset{?}{=} 2$",
        r"$3 \cdot \text{number of points} + 1 = 7$, $2 \unknown{1} + 1 = 7$, $\sum_{n=1}^\infty 2^{-n} = 1$",
        r"$q = (1,2)$, $r = (0,1)$, $f(q) = 3$, $f(r) = 5$",
        "«X in R^(n x d)» $n > d$, $n = d$, $d \\ge 3$, $\\operatorname{rank} X = d$, $X^TX = I$",
        r"$k(x,z) = x^Tz$ or $k(x,z) = (x^Tz)^2$; $p = (1,1)$, $k(p,p) = 4$, $k(p,p) = 2$",
        r"«w, x in R^2; assume norm(w) = 1» $(w^Tx)^2 \le x^Tx$",
        r"«a, y in R^3; b in R» If $\sum_i a_iy_i = 0$ then $\sum_i a_i(1 - by_i) = \sum_i a_i$",
        r"«X in R^(n x d); x in R^d; a in R^n» $X^Ta = \sum_{i=1}^n a_ix_i$",
        r"«K in R^(n x n)» $K - \mathbf 1_n K = (I - \mathbf 1_n)K$",
        r"$(a,b) = (0,1)$ and then $(a,b) = (\frac12,1)$",
        r"$\frac23 = 0.\overline{6}$, $10^{-3} = 1e-3$",
        r"$\alpha \approx 0.33$, $3\alpha = 1$",
        r"$x = \pm 1$, $x^2 = 1$, $O(n) + O(n) = O(n)$, $P(y = 1) = 0.3$, $\frac{d}{dx}x^2 = 2x$",
        r"$d = 2$, $x = 3$, $\frac{d}{dx} x^2 = 6$",
        r"$y = (1,-1)$, $y \in \{-1,1\}$, $y_i = 1$",
        r"$$\begin{aligned} 1 + 1 &= 2 \\ -1 + 4 &= 3 \end{aligned}$$",
        r"$$\begin{aligned} & 1 + 1 = 2 \\ & -1 + 4 = 3 \end{aligned}$$",
    ],
)
def test_no_false_alarm(checked, text):
    assert checked(text).wrong == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$a = b = 1 + 1 = 2$, $a + b = 4$", "HH"),
        ("$1 + 1 = 3 = 6/2 = 4$", "WHW"),
        ("$v = (1,2)$, $v = (2,1)$, $v_1 = 1$", "WH"),
        ("$v = (1,2)$, $v := (2,1)$, $v_1 = 2$", "H"),
        ("$v = (1,2)$\n# Next\n$v = (1,2)$, $v = (2,1)$", "HW"),
        ("$v = (1,2)$\n# Next\n$v = (2,1)$, $v_1 = 2$", "H"),
        ("«v = (1,2)»\n# Next\n$v = (2,1)$ «reset» $v = (2,1)$, $v_1 = 2$", "WH"),
        ("$a = 1$, $f(t) = at$\n# Next\n$a = 2$, $f(1) = 1$, $f(1) = 2$, $f(1) = 3$", "HHW"),
        (r"$p_1=1$, $p_2=2$, $p_3=3$" + "\n# Next\n" + r"$p_1=5$, $p_2=6$, $\sum_i p_i = 11$", "H"),
        (PLANE + r"$f(z) = z_1z_2$, $z = (1,1/2)$, $f(z) = \frac12$, $f(z) = 1$", "HW"),
        ("«c in R» $g = c + 1$, $c = 2$, $g^2 = 9$", "H"),
        (r"$x \in \mathbb R^2$, $x^Tx = x_1^2 + x_2^2$, $x^Tx = x_1^2$", "HU"),
        (r"$x, z \in \mathbb{R}^d$, $x^Tz = z^Tx$", "T"),
        (r"$x = (x_1, x_2)^T$, $x^Tx = x_1^2 + x_2^2$", "H"),
        (r"$k(x,z) = (x^Tz)^2 = (x_1z_1 + x_2z_2)^2$", "H"),
        (r"$y = (1,-1)$, $y_i^2 = 1$, $y_i = 1$", "HU"),
        (PLANE + r"$x^Tz = x^Ty$", "U"),
        (PLANE + r"$e^{-\|x-x\|} = 2$", "W"),
        (PLANE + r"$x = x^T$, $x^Tx = xx^T$", "WW"),
        ("«x in R^2; x_1 + x_2 = 1»", "W"),
        ("$y = (1,-1)$\n# Next\n" + r"$y = \pm 1$, $y_1 = 2$", "UW"),
        (r"«a in [0,1]^n» $a \ge 0$, $a > 0$", "TU"),
        (r"$t = 2 + 1$, $t \in [0,3]$, $t \in [0,3)$, $t \in (0,\infty)$", "HWH"),
        ("«skip» $1 = 2$ $1 = 3$", "W"),
        ("«false» $1 = 2$ «false» $1 = 1$ $1 = 1$", "HWH"),
        ("«false» $1 + 1 = 2 = 3$", "HH"),
        (PLANE + "«false» $x_1 = 0$", "H"),
        (r"$s = \unknown = 3$, $s + 1 = 4$", "UH"),
        (r"$1 + 2 =: s$, $s \overset{\text{def}}{=} s + 1$, $s \ne 3$, $s \ne 4$", "HW"),
        (r"$\mathbf w = (1,2)$, $w = 3$, $w\mathbf w = (3,6)$", "H"),
        (r"$w = (0,0)$, $x = (1,2)$, $w = w + x = (1,2)$, $w^Tx = 5$", "HH"),
    ],
)
def test_definitions_and_claims(letters, text, expected):
    assert letters(text) == expected


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"\begin{aligned} 6 ={}& 1 + 2 \\ & + 3 \\ ={}& 7 \end{aligned}", "HW"),
        (r"\begin{aligned} 6 &= 9 \\ &\quad - 3 = 6 \end{aligned}", "HH"),
        (r"\begin{aligned} &1 + 2 \\ &\quad = 3 && \text{by counting} \\[2mm] &= 3 \end{aligned}", "HH"),
        (r"\begin{aligned} 1 &= 1 & 2 &= 2 \\ &= 1 & &= 3 \end{aligned}", "HHHW"),
        (r"\begin{aligned} 4 &= 2 + 2 \quad (\text{as } 1 = 1) \\ &= 4 \end{aligned}", "HH"),
        (r"\begin{aligned} 6 &= 2\left(1 \right. \\ &\left. + 2\right) \end{aligned}", "H"),
        (r"\begin{eqnarray*} 3 &=& 1 + 2 = \\ &=& 3 \nonumber \end{eqnarray*}", "HH"),
        (r"\begin{array}{rcl} 3 &=& 1 + 2 \\ &=& 4 \end{array}", "HW"),
        (r"\left\{\begin{aligned} 1 + 1 &= 2 \\ 2 + 2 &= 5 \end{aligned}\right.", "HW"),
        (r"\begin{cases} 1 + 1 = 2 \\ 2 + 2 = 5 \end{cases}", "HW"),
        (r"1 = 1 \qquad -2 = -2, \quad 3 = 3; \text{ and } 4 = 5.", "HHHW"),
        (r"2 \cdot 3 = 6 \;\Rightarrow\; 6/2 = 4", "HW"),
        (r"\text{Then: } 1 + 1 \stackrel{(a)}{=} \color{red}{2} \quad \checkmark", "H"),
        (r"1 + 1 = 2 $$ $$ = 3", "HW"),
        (r"1 + 1 = 3 \quad \text{for the first point}", "W"),
    ],
)
def test_rows_columns_and_words(letters, display, expected):
    assert letters(f"$${display}$$") == expected


def test_a_changed_value_is_mentioned(checked):
    assert "changed" in checked("$v = (1,2)$\n# Next\n$v = (2,1)$").claims[-1].reason


def test_an_equation_to_solve_shows_its_counterexample(checked):
    assert "≠" in checked(r"$x \in \mathbb R^2$, $2x_1 = x_2$").claims[-1].reason


@pytest.mark.parametrize(
    "claim",
    [r"(a+b)^2 = a^2 + 2ab + b^2", r"\mathbf u^T\mathbf v = \mathbf v^T\mathbf u", r"x^Tx = x_1^2 + x_2^2"],
)
def test_the_suggested_directive_makes_the_claim_checkable(checked, letters, claim):
    directive = checked(f"${claim}$").claims[0].reason.split("`")[1]
    assert letters(f"<!-- {directive} --> ${claim}$") in ("H", "T")
