"""What a statement's heading says about it, in the languages in which mathematics is mostly written."""

from functools import lru_cache

from albilich.folding import fold, plain_words
from albilich.manuscript.records import Kind

# Each entry is a heading, then its abbreviations, its translations and their commonest inflections.
_HEADINGS: dict[Kind, str] = {
    "result": """Theorem thm theo thrm teo satz satzes hauptsatz théorème teorema stelling twierdzenie věta
        tétel izrek теорема теоремы теореме теорему 定理 主定理 정리,
        Lemma lem lemm lemme lema lemmata lemat hilfssatz лемма леммы лемме лемму лема 引理 補題 보조정리,
        Sublemma,
        Proposition prop propn proposizione proposición proposição proposició propositie stwierdzenie tvrzení
        állítás trditev предложение предложения предложению утверждение утверждения утверждению твердження
        命题 命題,
        Corollary corollaries cor coro corol corollaire korollar corollario corolario folgerung gevolg wniosek
        důsledek posledica следствие следствия следствию наслідок 推论 推論 系,
        Claim clm behauptung affirmation afirmación afirmação 断言 主張, Fact fait fakt факт,
        Observation obs beobachtung наблюдение, Scholium scolie, Addendum,
        Property propriété propiedad proprietà eigenschaft свойство 性质""",
    "definition": """Definition def defn defi dfn definizione definición definição definició definitie
        definicja definice definicija определение означення 定义 定義 정의,
        Assumption assump ass annahme voraussetzung supuesto предположение 假设 假設 仮定,
        Convention conv konvention convención 约定 約定,
        Notation notn notación notazione notação bezeichnung обозначение обозначения 记号,
        Hypothesis hyp hypothèse hipótesis hipótese ipotesi, Condition условие,
        Axiom axiome axioma аксиома 公理 postulate postulat postulado,
        Setting, Setup, Construction konstruktion""",
    "other": """Remark rem rmk remarque bemerkung anmerkung osservazione observación observação nota opmerking
        uwaga poznámka opomba замечание зауваження 注 注记 注記 注意,
        Example ex exm exa exemple beispiel esempio ejemplo exemplo voorbeeld przykład příklad пример приклад
        例 例子 例题,
        Conjecture conj cnj vermutung conjetura congettura conjectura гипотеза 猜想 予想,
        Question ques frage pregunta вопрос, Problem prob problème problema задача проблема 问题 問題, Note,
        Exercise exr exercice aufgabe übung ejercicio esercizio exercício упражнение 练习 練習 习题,
        Counterexample, Warning""",
}
_WORDS = {
    fold(word) + plural: (kind, entry.split()[0])
    for kind, entries in _HEADINGS.items()
    for entry in entries.split(",")
    for word in entry.split()
    for plural in ("s", "")
}
PROOF = (
    "(?:proofs?|beweis(?:skizze|idee)?|preuves?|d[eé]monstra(?:tions?|[cç][aã]o)|dimostrazione"
    "|demostraci[oó]n?|prueba|prova|bewijs|dow[oó]d|d[uů]kaz|dokaz|bizonyítás|доказательство|док-во|доведення"
    "|证明?|證明|証明|증명)"
)


@lru_cache(4096)
def usual(name: str) -> tuple[Kind, str] | None:
    """The kind and the heading that a name such as "thm" usually stands for."""
    return _WORDS.get(fold(name))


@lru_cache(4096)
def classify(heading: str) -> tuple[Kind, str] | None:
    """By the first word that tells, as in "Main Theorem" or "Standing assumptions"."""
    found = [each for word in plain_words(heading) if (each := usual(word))]
    # A "Definition-Lemma" asserts something.
    asserts = all(kind != "other" for kind, _ in found)
    return next((each for each in found if asserts and each[0] == "result"), next(iter(found), None))
