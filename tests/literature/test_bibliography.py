import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from albilich.literature.bibliography import made, parse
from albilich.literature.documents import read_paths

BIB = r"""% kept by ann@example.org
@STRING{wl = "Widget " # "Letters"}
@comment{nothing here}
@Article{Roe:25,
  AUTHOR = {Ro{\'e}, Ann and {Gears and Sons} and Bo van Poe},
  % note = {dropped},
  title = "Flat {W}idgets \& their
           defects",
  journal = WL, year = 2025, month = feb, pages = {10--19},
  url = {https://doi.org/10.5555/flat\_7},
}
@inproceedings(part, author = {Zoe, C.}, title = {On $C^{*}$-gears},
  crossref = {whole}, eprint = {2403.00007v1})
@book{whole, title = {Gear days}, date = {1999-05}, doi = {10.5555/days}}
"""


def test_entries_stand_alone():
    faults = []
    entries = parse(BIB, faults.append)
    assert not faults
    assert [entry.line for entry in entries.values()][:2] == [
        "Ann Roé, Gears and Sons, Bo van Poe, Flat Widgets & their defects, Widget Letters (2025), 10-19, "
        "doi:10.5555/flat_7",
        "C. Zoe, On $C^{*}$-gears, Gear days (1999), arXiv:2403.00007v1",
    ]
    assert entries["Roe:25"].surnames == ["roe", "sons", "poe"]
    assert all(parse(entry.bibtex) == {key: entry} for key, entry in entries.items())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_a_file_is_read_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "Refs.BIB").write_bytes(BIB.replace(r"{\'e}", "é").replace("\n", "\r\n").encode(encoding))
    [document], problems = read_paths([tmp_path])
    assert (problems, document.is_bibliography) == ([], True)
    assert parse(document.text)["Roe:25"].line == parse(BIB)["Roe:25"].line


def test_a_broken_entry_is_named_and_spares_the_rest(tmp_path):
    (tmp_path / "a.bib").write_text(
        "@book{bad,\n title = {A} year = 1}\n" + BIB + "@book{whole, title = {B}}"
    )
    (tmp_path / "b.bib").write_text("No entries.")
    [document], [first, second] = read_paths([tmp_path])
    assert "a.bib was not read whole" in first and "line 2" in first and "whole is used twice" in first
    assert second == "b.bib has no BibTeX entry."
    assert parse(document.text)["whole"].title == "Gear days"


def test_strings_that_double_are_refused():
    doubling = '@string{a = "x"}' + "@string{a = a # a}" * 60
    faults = []
    assert parse(doubling + BIB, faults.append) == {} and "too long" in faults[0]


@settings(derandomize=True, database=None, max_examples=200, deadline=None)
@given(st.text(st.sampled_from([*'a@{}",=%#\\(']), max_size=12))
def test_a_services_text_stays_in_its_field(text):
    parse(text)
    entry = made("misc", {"title": f"T{text}", "year": "2000"})
    assert parse(entry.bibtex) == {entry.key: entry}
