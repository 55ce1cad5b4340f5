import pytest

from albilich.folding import fold, lettered, plain_words

SPELLINGS = {
    "erdos": ["Erdős", "Erdo\u030bs", r"Erd\H{o}s", r"Erd{\H o}s", r"Erd\H os", r"{E}rd{\H{o}}s", "ERDÖS"],
    "naive": [r"na\"\i ve", r"na\"{\i}ve", r"na{\"\i}ve", "naïve", r"na\-ive"],
    "lojasiewicz": [r"\L ojasiewicz", r"{\L}ojasiewicz", r"\L{}ojasiewicz", "Łojasiewicz"],
    "weierstrass": [r"Weierstra\ss{}", r"Weierstra{\ss}", "Weierstraß"],
    "angstrom": [r"\AA ngstr\"om", r"\r{A}ngstr{\"o}m", "Ångström"],
    "cech": [r"\v{C}ech", r"\v Cech", "Čech"],
    "sos": [r"S{\'o}s"],
    "tiesic": [r"Tie{\v{s}}i{\'c}"],
    "cesaroscu": [r"Ces\`aro{\c s}{\c{c}}u"],
    "aut": [r"\operatorname{Aut}", r"$\mathrm{Aut}$"],
    "finite": ["\ufb01nite", "fi\xadnite"],
}


@pytest.mark.parametrize(("word", "typed"), [(word, x) for word, xs in SPELLINGS.items() for x in xs])
def test_every_spelling_folds_to_one_word(word, typed):
    assert fold(typed) == word


def test_other_commands_and_their_arguments_stay_apart():
    assert plain_words(r"\frac{a}{b} \leq \omega \ldots x\text{ prime} \\u v") == (
        ["frac", "a", "b", "leq", "omega", "ldots", "x", "prime", "u", "v"]
    )


def test_letters_keep_their_case_and_accents():
    assert lettered(r"Erd\H{o}s, \O re, Mar\'\i a and \beta \cup \Lambda") == (
        r"Erdős, Øre, María and \beta \cup \Lambda"
    )
