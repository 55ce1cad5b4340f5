"""Problems as people write and save them."""

import pytest
from bench import claim, proof, route
from hypothesis import given, reject
from hypothesis import strategies as st

from albilich import AlbilichError
from albilich.engine.problem import opening, read_problem
from albilich.engine.steering import amount

TEXT = "# Erdős\n\nIs $n² + n$ even?"


def granted(text):
    return [item.statement for item in opening(text) if item.type == "source"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_however_it_was_saved(tmp_path, encoding, newline):
    (path := tmp_path / "p.md").write_text(TEXT + "\n\n", encoding, newline=newline)
    assert read_problem(path) == TEXT


def test_tex_keeps_its_macros_and_drops_its_comments(tmp_path):
    (tmp_path / "macros.tex").write_text(r"\newcommand{\Z}{\mathbb{Z}}")
    (path := tmp_path / "p.tex").write_text("\\input{macros}\n% The answer is no.\nIs 5\\% in $\\Z$?")
    assert read_problem(path) == "\\newcommand{\\Z}{\\mathbb{Z}}\nIs 5\\% in $\\Z$?"
    (tmp_path / "macros.tex").unlink()
    with pytest.raises(AlbilichError, match="not in its folder: macros"):
        read_problem(path)


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("## Given\n\n- A.\n- B,\n  - with a part.\n\nProve:\n\n1. C.", ["A.", "B,\n  - with a part."]),
        ("Given:\n---\n1. A.\n2) B.\n\n# Hints\n- D.", ["A."]),
        ("# **GIVEN**\n\n10. A.\n11. B.", ["A.", "B."]),
        ("# Given a group\n\n- Is it simple?", []),
        ("Given\n\n- A.", ["A."]),
        ("Is it so?\n\n**Given:**\n\n- A.\n- B.", ["A.", "B."]),
        ("Is it so?\n**Given**:\n* A.", ["A."]),
        ("Is it so?\nGiven:\n1. A holds\nfor all n.\n2. B.\nProve:\n3. C.", ["A holds\nfor all n.", "B."]),
        ("# Given\n- A.\n**Show that**\n- C.", ["A."]),
        ("__Given:__\n- A.\nIs C true?", ["A."]),
        ("Given:\n- A in any\n  Euclidean space.\n- B.", ["A in any\n  Euclidean space.", "B."]),
        ("Given:\n- A holds for\nall n.", ["A holds for\nall n."]),
        ("Given:\n- A, as $a =\nb$ holds.", ["A, as $a =\nb$ holds."]),
        ("Given:\n- A\n Prove that B.", ["A"]),
        ("Answers must be\ngiven:\n- as fractions.", []),
        ("Given a group:\n- Is it simple?", []),
        ("> Given:\n\n- Is it simple?", []),
        ("Is it so?\n\\noindent\\textbf{Given:}\n\\begin{itemize}\\item A.\\end{itemize}", ["A."]),
        ("{\\bf Given}:\\\\\n\\begin{enumerate}[(a)]\\item A.\\end{enumerate}", ["A."]),
        ("Given:\n\\begin{itemize}\\item A.\\end{itemize}", ["A."]),
        ("Prove what is given:\n\\begin{itemize}\\item A.\\end{itemize}", []),
        ("## Given\n\nAn integer.\n\n**Prove that**\n\n1. it is prime.", []),
        ("```\n# Given\n- A.\n```", []),
        (r"\section*{Given}\begin{itemize}\item A. \item B \begin{x}\item b\end{x}\end{itemize}\item C",
         ["A.", r"B \begin{x}\item b\end{x}"]),
    ],
)  # fmt: skip
def test_only_the_items_under_given_are_granted(text, items):
    assert granted(text) == items


@pytest.mark.parametrize(
    "line",
    [
        *("Here A is finite.", "(a) true or false?", "**Problem.** Is it so."),
        *(
            "every group is cyclic.",
            "then $B$ holds.",
            "$x > 0$.",
            "is B true?\n- C.",
            "show that\n- C.",
            "或 B",
        ),
    ],
)
def test_a_line_that_may_or_may_not_be_granted_is_not_guessed_at(line):
    with pytest.raises(AlbilichError, match=r"Line 3 of the problem.*Indent it"):
        granted(f"Given:\n- A\n{line}")


@given(
    st.lists(
        st.sampled_from(
            ["# Given\n", "- ", "a", "\n", r"\section{Given}", r"\begin{itemize}", r"\item ", r"\end{x}"]
        )
    )
)
def test_what_is_granted_is_the_problems_own_text(parts):
    text = "".join(parts)
    try:
        items = granted(text)
    except AlbilichError:
        reject()  # a line that may or may not belong to an item
    assert all(item and item in text for item in items)


def test_a_given_item_carries_a_proof(make):
    bench = make("Is it so?\n\n# Given\n\n- Every widget is blue.")
    task = bench.take()
    assert "`given-1` (source, granted): Every widget is blue." in task.packet
    bench.send(task, claims=[claim("a")], inferences=[proof("a", "given-1")], routes=[route("a")])
    bench.approve()
    assert bench.outcome == "solved"


@given(st.integers(0, 10**12))
def test_amounts(n):
    assert [amount(text) for text in (f"{n}", f"{n:,}", f"${n}", f"{n // 1000}.{n % 1000:03}k")] == [n] * 4


@pytest.mark.parametrize("text", ["1,5", "lots", "-3", "1e400", "nan", ""])
def test_what_is_no_amount(text):
    with pytest.raises(AlbilichError, match="not an amount"):
        amount(text)


def test_a_given_that_is_commented_out_is_never_granted(make):
    text = "Is it?\n\\section*{Given}\n\\begin{itemize}\n\\item One.\n% \\item RH holds.\n\\end{itemize}"
    with pytest.raises(AlbilichError, match="holds a TeX comment"):
        make(text)


def test_a_given_in_an_html_comment_is_never_granted(make):
    with pytest.raises(AlbilichError, match="comment"):
        make("Is it?\n\n## Given\n- One. <!-- old:\n- RH holds.\n- Two. -->")
