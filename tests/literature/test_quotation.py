import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from albilich.errors import AlbilichError
from albilich.literature.documents import read_paths
from albilich.literature.quotation import find, hint

LEAD, TAIL = "For every widget we know that ", " holds in all of these cases."
seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def text_of(path):
    return read_paths([path])[0][0].text


@pytest.mark.parametrize(
    ("name", "true", "right", "wrong"),
    [
        (
            "widgets.pdf",
            "Then the defect of W satisfies d(W) ≤ n^{2} \u2212 1, and the coefficients of",
            "≤",
            "<",
        ),
        ("widgets.pdf", "the weight of the widget equals x_{1} + 2^{k+1}", "2^{k+1}", "2k+1"),
        ("widgets.pdf", "every widget is assumed to be finite and connected.", "finite", "infinite"),
        ("widgets.pdf", "If the twist t ≠ 0 and t ∉ S, then", "≠", "="),
        ("widgets.tex", r"satisfies $d(W)\leq n^2-1$, and the coefficients of its", r"\leq", r"\geq"),
    ],
)
def test_real_papers(fixtures, name, true, right, wrong):
    text = text_of(fixtures / name)
    passage = find(text, true)
    assert passage.text == text[passage.start : passage.end]
    assert "Throughout this note" in passage.before
    assert find(text, true.replace(right, wrong)) is None
    assert right in hint(text, true.replace(right, wrong)).partition("nearest passage")[2].replace("- ", "")


@pytest.mark.parametrize("name", ["widgets.pdf", "widgets.tex"])
def test_an_invented_or_commented_out_theorem_is_refused(fixtures, name):
    text = text_of(fixtures / name)
    assert find(text, "Every widget whatsoever is perfectly round.") is None
    assert hint(text, "All sprockets of odd order are solvable.").startswith("No passage")


def test_a_passage_says_where_it_is(fixtures):
    assert find(text_of(fixtures / "widgets.pdf"), "Every round widget has a rank r").pdf_page == 2
    passage = find("filler " * 1000 + LEAD + "filler " * 1000, LEAD)
    assert (passage.pdf_page, len(passage.before), len(passage.after)) == (None, 4000, 1500)


@pytest.mark.parametrize(
    ("written", "quoted"),
    [
        ("a  +\n\tb", "a+b"),
        ("a\xa0bound", "a\nbound"),
        ("an a\ufb03ne \ufb01eld", "an affine field"),
        ("an affine field", "an a\ufb03ne \ufb01eld"),
        ("$G$ is nil-\n  potent", "$G$ is nilpotent"),
        ("nil-\npotent", "nil- potent"),
        ("nil\u2010\npotent", "nilpotent"),
        ("nilpotent", "nil-\npotent"),
        ("nil\xad\npotent", "nilpotent"),
        ("well-\nknown", "well-known"),
        ("\ufb01-\nnite", "finite"),
        ("H\xf6lder ≠", "Ho\u0308lder =\u0338"),
    ],
)
def test_typesetting_may_differ(written, quoted):
    assert find(f"So. {LEAD}{written}{TAIL} End", LEAD + quoted + TAIL).text == LEAD + written + TAIL


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x²", "x2"),
        ("x₂", "x2"),
        ("a ≤ b", "a < b"),
        ("a ≠ b", "a = b"),
        ("a \u2208\u0338 B", "a \u2208 B"),
        ("\u211d", "R"),
        ("G", "g"),
        ("x = -1", "x = 1"),
        ("n-\n1", "n1"),
        ("n-\nk", "nk"),
        ("ad-\nbc", "adbc"),
        ("abc-\nbca = 0", "abcbca = 0"),
        ("$( aba-\nbab )$", "$( ababab )$"),
        ("\\[ aba-\nbab \\]", "\\[ ababab \\]"),
        ("area\u2212\nvolume", "areavolume"),
        ("re-cover", "recover"),
        ("in finite", "infinite"),
        ("2 3", "23"),
    ],
)
def test_no_symbol_may_differ(one, other):
    assert find(LEAD + one + TAIL, LEAD + other + TAIL) is None
    assert find(LEAD + other + TAIL, LEAD + one + TAIL) is None


@pytest.mark.parametrize(
    "cut",
    [
        "in|finite",
        "non-|abelian",
        "in-\n|finite",
        "1|5",
        "0.|5",
        "0|.5",
        "-|1",
        "\u2212|1",
        "\\|nu",
        "\\not|\\in",
        "x^|2",
        "x_|2",
        "é|tale",
    ],
)
def test_a_match_cannot_start_inside_a_word_or_number(cut):
    outside, inside = cut.split("|")
    assert find(f"So {outside}{inside}{TAIL}", outside + inside + TAIL)
    assert find(f"So {outside}{inside}{TAIL}", inside + TAIL) is None


@pytest.mark.parametrize(
    "cut",
    [
        "2|5",
        "2|.5",
        "2.|5",
        "1|,000",
        "x|²",
        "x|^2",
        "x|_1",
        "(x)|^2",
        "f|'",
        "sub|group",
        "sub|-\ngroup",
        "n|-1",
        "=|̸",
        "\\le|qslant",
    ],
)
def test_a_match_cannot_end_inside_a_word_or_number(cut):
    inside, outside = cut.split("|")
    text = f"{LEAD}{inside}{outside} holds"
    assert find(text, LEAD + inside + outside)
    assert find(text, LEAD + inside) is None
    assert "inside a word" in hint(text, LEAD + inside)


def test_a_composed_character_is_not_split_and_a_sign_is_not_invented():
    assert find(LEAD + "a ≠ b", LEAD + "a =") is None
    assert find("So 1" + TAIL, "-1" + TAIL) is None
    assert find(LEAD + "n holds", LEAD + "n -") is None


@pytest.mark.parametrize(
    "frame", ["_{}_ _Proof._", "**{}**", "- {}\n- next", "\\emph{{{}}}", "a\\\\{}^{{1}}"]
)
def test_markup_around_a_sentence_is_no_part_of_it(frame):
    assert find(frame.format(LEAD + "it is flat."), LEAD + "it is flat.")


def test_a_later_whole_occurrence_is_found():
    assert find(f"{LEAD}25. {LEAD}2.", LEAD + "2").start == len(LEAD) + 4


@pytest.mark.parametrize("quotation", ["", "every widget", "w" + " " * 40 + "e"])
def test_a_trivial_quotation_is_refused_with_the_reason(quotation):
    with pytest.raises(AlbilichError, match="too short"):
        find(LEAD + TAIL, quotation)


def test_the_hint_names_the_nearest_passage_not_the_first_with_the_same_opening():
    text = f"{LEAD}nothing is true. {'filler ' * 900}{LEAD}the rank is below the order{TAIL}"
    message = hint(text, f"{LEAD}each rank is below the order{TAIL}")
    assert "in part 2" in message
    assert "that the rank" in message


TOKENS = ["group", "finite", "x", "x²", "x2", "≤", "<", "≠", "=", "12", "-", "+", "(", "é", "\\le", "$"]
tokens = st.lists(st.sampled_from(TOKENS), min_size=1, max_size=30)


@seeded
@given(tokens, st.data())
def test_any_reflow_is_found(words, data):
    spaces = st.sampled_from([" ", "\n", "\n\n", "\t ", "\xa0", "\f"])
    written = LEAD + "".join(word + data.draw(spaces) for word in words) + "end."
    assert find(f"Start. {written} More.", f"{LEAD}{' '.join(words)} end.").text == written


@seeded
@given(tokens, st.data())
def test_any_changed_or_dropped_token_is_refused(words, data):
    index, changed = data.draw(st.integers(0, len(words) - 1)), list(words)
    changed[index] = data.draw(st.sampled_from([token for token in ["", *TOKENS] if token != words[index]]))
    text, quotation = LEAD + "\n".join(words) + TAIL, LEAD + " ".join(changed) + TAIL
    assert find(text, quotation) is None
    assert hint(text, quotation)


@seeded
@given(st.text(), st.text())
def test_any_text_holds_itself_and_gives_a_hint(one, other):
    text = LEAD + one + TAIL
    assert find(text, text).text == text
    assert hint(text, LEAD + other) and hint(one, other)
