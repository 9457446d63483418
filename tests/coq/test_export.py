import re
import shutil
import subprocess
from pathlib import Path

import pytest

import exactkernel as ek
from exactkernel.coq.export import to_coq
from exactkernel.coq.syntax import comment

PROOFS = Path(__file__).parents[2] / "proofs"
REAL_AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "FunctionalExtensionality.functional_extensionality_dep",
}
XOR = [(1, 1), (1, -1), (-1, 1), (-1, -1)], [-1, 1, 1, -1]
SHIPPED = {
    "xor_kernel": lambda: ek.prove("dot(x,z)^2", on="R^2"),
    "xor_gram": lambda: ek.gram("dot(x,z)^2", XOR[0]),
    "xor_svm": lambda: ek.svm("dot(x,z)^2", *XOR),
}

needs_coq = pytest.mark.skipif(not shutil.which("coqc"), reason="coqc is not installed (apt install coq)")


@pytest.fixture
def coqc(tmp_path):
    def coqc(source):
        (tmp_path / "claim.v").write_text(source, encoding="utf-8")
        return subprocess.run(["coqc", "claim.v"], cwd=tmp_path, capture_output=True, text=True, timeout=300)

    return coqc


def require_proved(done):
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("Axioms:") == 1
    assert set(re.findall(r"^\S+", done.stdout, re.MULTILINE)) - {"Axioms:"} <= REAL_AXIOMS


def together(*results):
    """One file with one `Print Assumptions` for all its theorems, since that and starting Coq are slow."""
    source = to_coq([certificate for result in results for certificate in result.certificates])
    printing = re.compile(r"^Print Assumptions (\w+)\.$", re.MULTILINE)
    names = [f"Claim{i}.{name}" for i, name in enumerate(printing.findall(source), 1)]
    assert len(names) == len(results)
    uses = "".join(f"let _used := {name} in " for name in names)
    return f"{printing.sub('', source)}Definition everything := {uses}I.\nPrint Assumptions everything.\n"


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_proofs_are_what_the_product_writes(name):
    result, source = SHIPPED[name](), (PROOFS / f"{name}.v").read_text(encoding="utf-8")
    assert ek.verify(PROOFS / f"{name}.json").statements == ek.verify(result).statements
    assert to_coq(result) == source == to_coq(PROOFS / f"{name}.json")


@needs_coq
@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_proofs_rest_on_the_axioms_of_the_reals_alone(name, coqc):
    require_proved(coqc((PROOFS / f"{name}.v").read_text(encoding="utf-8")))


@needs_coq
def test_an_admitted_step_would_be_noticed(coqc):
    source = to_coq(SHIPPED["xor_kernel"]()).replace("  field.\nQed.", "Admitted.")
    with pytest.raises(AssertionError, match="k_is_valid"):
        require_proved(coqc(source))


@needs_coq
def test_polynomial_kernels_are_valid_on_all_point_sets(coqc):
    results = [
        ek.prove("(x1 + x2/3)*(z1 + z2/3) + sigma_f^4*x1*z1"),
        ek.prove("(dot(x,z) + c)^3", on="R^2", assume="c >= 0"),
        ek.prove("(gamma*dot(x,z) + c^2)^3", on="R^n", assume="gamma > 0"),
        ek.prove("4 - norm(x-z)^2", on="sphere(3)"),
        ek.prove("dot(x,z)^2 - dot(x,z)", on="{0,1}^2"),
        ek.prove("1 + x*z", on="N"),
        ek.prove("0"),
    ]
    source = together(*results)
    assert "forall c : R, 0 <= c -> valid_kernel domain (k c)." in source
    require_proved(coqc(source))


@needs_coq
def test_rational_witnesses_refute(coqc):
    results = [
        ek.prove("dot(x,z) - 1"),
        ek.prove("min(x,z)"),
        ek.prove("max(x, z, 1)", on="[0,5)"),
        ek.prove("1/(1 + abs(x-z)^3)"),
        ek.prove("x*z^2"),
        ek.prove("(x*z + c)^2"),
        ek.prove("x + z", on="N"),
        ek.prove("-dot(x,z)", on=r"ball(2)\{0}"),
        ek.prove("1 - norm(x-z)^2", on="{0,1}^2"),
    ]
    require_proved(coqc(together(*results)))


@needs_coq
def test_rational_matrices_are_decided(coqc):
    results = [
        ek.gram(matrix=[[2, -1], [-1, "1/2"]]),
        ek.gram(matrix=[[0]]),
        ek.gram("x*z - 1", [2]),
        ek.gram(matrix=[[1, 2], [2, 1]]),
        ek.gram(matrix=[[1, 2], [3, 1]]),
        ek.gram("gcd(x,z)", [1, 2, 4, 6], on="N"),
        ek.gram("1/(1 + (x-z)^2)", [0, 3, 7, 12, 20, 31]),
    ]
    source = together(*results)
    assert "apply psd_near_squares" in source and "Not proved here" in source
    require_proved(coqc(source))


@needs_coq
def test_svm_optima_close_the_duality_gap(coqc):
    results = [
        ek.svm("x*z", [0, 1, 2, 3], [-1, 1, -1, 1], C="1/10"),
        ek.svm("x*z", [1, 2, 4], [-1, 1, 1]),
        ek.svm("1/(1 + norm(x-z)^2)", *XOR, C=5),
    ]
    source = together(*results)
    assert "forall b, " in source
    require_proved(coqc(source))


@needs_coq
@pytest.mark.parametrize(
    ("result", "true", "false"),
    [
        (SHIPPED["xor_kernel"], "x2 * z2) ^ 2.", "x2 * z2) ^ 2 - 1."),
        (SHIPPED["xor_svm"], "alpha 0 (1/4).", "alpha 0 (1/3)."),
        (lambda: ek.gram(matrix=[[2, 1], [1, 2]]), "[1; 2]]", "[1; 0]]"),
        (lambda: ek.prove("x*z - 1"), "x * z - 1.", "x * z + 1."),
    ],
)
def test_a_tampered_file_fails(result, true, false, coqc):
    source = to_coq(result())
    assert source.count(true) == 1
    done = coqc(source.replace(true, false))
    assert done.returncode == 1 and "Syntax error" not in done.stderr


@needs_coq
def test_user_text_stays_text(coqc):
    note = comment('a *) Axiom wrong : False. (* " (*) \n\x00 <script> % $ \\input *')
    results = [ek.prove(rf"\text{{{name}}}^2 * x*z") for name in ("forall", "sum", "k", "O")]
    done = coqc(f"{note}\n{together(*results)}Fail Check wrong.\n")
    require_proved(done)


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        (lambda: ek.prove("exp(-(x-z)^2)"), "polynomial kernels only"),
        (lambda: ek.prove("tanh(x*z + 1)"), "is not made of arithmetic"),
        (lambda: ek.prove("sqrt(2)*x*z"), "sqrt"),
        (lambda: ek.prove("dot(x,z)^2 - 1", on="{-1,1}^n"), "give a fixed dimension"),
        (lambda: ek.gram(matrix=[["sqrt(2)"]]), "not all rational"),
        (lambda: ek.gram(matrix=[["c^2"]]), "give them values"),
        (lambda: ek.gram("x*z", range(200)), "more than 100,000 symbols"),
        (lambda: ek.svm("x*z", [0, "1 + 1/10^240", *range(2, 32)], [0] + [1] * 31), "too long"),
        (lambda: ek.dual("dot(x,z)^2", *XOR), "Coq files cover"),
        (lambda: ek.svm("dot(x,z)", *XOR), "Coq files cover"),
    ],
)
def test_other_claims_are_refused_with_the_reason(result, reason):
    with pytest.raises(ek.InputError, match=f"not exportable to Coq: .*({reason})"):
        to_coq(result())


def test_a_rejected_certificate_is_not_exported():
    text = SHIPPED["xor_kernel"]().certificate_json()
    with pytest.raises(ek.InputError, match="the certificate is rejected"):
        to_coq(text.replace("dot(x,z)^2", "dot(x,z)^2 - 1"))


def test_verify_writes_the_proof_of_a_stored_certificate(run, tmp_path):
    assert run("verify", PROOFS / "xor_svm.json", "-o", "out.v").status == 0
    assert (tmp_path / "out.v").read_bytes() == (PROOFS / "xor_svm.v").read_bytes()
